// Starts the client. It is a file of its own because the CSP allows no inline script.
const notice = /** @type {HTMLElement} */ (document.getElementById("boot"));

/** @param {string} words what takes the place of the whole page */
function giveUp(words) {
  notice.textContent = words;
  document.body.replaceChildren(notice);
}

// A relative <base> would move with the address as the user goes from chat to chat.
document.querySelector("base")?.setAttribute("href", document.baseURI);

// After a panic nothing on the page is live, and a label that is not live must not be trusted.
addEventListener("error", ({ error }) => {
  if (error instanceof WebAssembly.RuntimeError) giveUp("The page has crashed. Reload it: your sessions and drafts are kept.");
});

try {
  const { default: start } = await import("./ambit-frontend.js");
  await start();
  notice.remove();
} catch (error) {
  giveUp(`Ambit could not start (${error}). Check that its server is running, then reload the page.`);
}

// There is no worker without a secure context. The page then works as before, but cannot load offline.
navigator.serviceWorker?.register("sw.js").catch(() => {});
