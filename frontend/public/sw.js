// Keeps a copy of the app shell, for when the server is down. The network always comes first, so a new
// build runs on the next load. Nothing but the shell is ever stored.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const root = worker.registration.scope;
const CACHE = `ambit-shell ${root}`;
const SHELL = ["", "boot.js", "ambit-frontend.js", "ambit-frontend_bg.wasm", "style/app.css", "manifest.webmanifest", "icon.svg"];

worker.addEventListener("install", (event) => {
  const stored = caches.open(CACHE).then((cache) => cache.addAll(SHELL.map((path) => root + path)));
  event.waitUntil(stored.then(() => worker.skipWaiting()));
});

worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));

worker.addEventListener("fetch", (event) => {
  if (event.request.method !== "GET" || !event.request.url.startsWith(root)) return;
  const path = event.request.url.slice(root.length).replace(/[?#].*/, "");
  if (SHELL.includes(path)) event.respondWith(serve(event, path, false));
  else if (/^s\/[^/]+$/.test(path)) event.respondWith(serve(event, "", true));
});

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(worker.clients.openWindow(`${root}s/${encodeURIComponent(event.notification.tag)}`));
});

/**
 * @param {FetchEvent} event
 * @param {string} path where the copy is kept
 * @param {boolean} isSession whether it is the page for `s/{id}`, which differs from the root's by its `<base>`
 * @returns {Promise<Response>}
 */
async function serve(event, path, isSession) {
  const fresh = await fetch(event.request).catch(() => Response.error());
  // A reverse proxy answers 502 for a server that is down.
  if (fresh.type !== "error" && fresh.status < 500) {
    if (fresh.ok) event.waitUntil(keep(path, isSession ? rebased(fresh.clone(), "./") : fresh.clone()));
    return fresh;
  }
  const kept = await caches.match(root + path, { cacheName: CACHE, ignoreVary: true });
  if (!kept) return fresh;
  return isSession ? rebased(kept, "../") : kept;
}

/**
 * @param {string} path
 * @param {Response | Promise<Response>} response
 */
async function keep(path, response) {
  await (await caches.open(CACHE)).put(root + path, await response);
}

/**
 * The page with another `<base>`, and the same headers, since those hold the CSP.
 * @param {Response} page
 * @param {string} base
 */
async function rebased(page, base) {
  return new Response((await page.text()).replace(/<base href="[./]*">/, `<base href="${base}">`), page);
}
