// Starts the client. It is a file of its own because the CSP allows no inline script.
import start from "./ambit-frontend.js";

// A relative <base> would move with the address as the user goes from chat to chat.
document.querySelector("base")?.setAttribute("href", document.baseURI);

// After a panic nothing on the page is live, and a label that is not live must not be trusted.
addEventListener("error", ({ error }) => {
  if (error instanceof WebAssembly.RuntimeError) document.body.textContent = "The page has crashed. Reload it: your sessions and drafts are kept.";
});

try {
  await start();
} catch (error) {
  document.body.textContent = `Ambit could not start (${error}). Reload the page, in a browser that has WebAssembly.`;
}

// There is no worker without a secure context. The page then works as before, but cannot load offline.
navigator.serviceWorker?.register("sw.js").catch(() => {});
