/* global BUILD -- the build puts it above this line */
const family = `pushback-app ${self.registration.scope} `;
const cacheName = family + BUILD.version;
const urls = BUILD.files.map((file) => new URL(file, self.location.href).href);

async function keepAll() {
  const cache = await caches.open(cacheName);
  const keep = async (url) => {
    const response = await fetch(url, { cache: url.includes("/assets/") ? "default" : "no-cache" });
    if (!response.ok) throw new Error(`${url}: HTTP ${response.status}`);
    // Some hosts redirect `.html` away, and a page cannot be opened from a redirected response.
    await cache.put(url, new Response(response.body, response));
  };
  await Promise.all(urls.map(keep));
}

async function dropOlder() {
  const older = (await caches.keys()).filter((name) => name.startsWith(family) && name !== cacheName);
  await Promise.all(older.map((name) => caches.delete(name)));
  await self.clients.claim();
}

// A new release waits for open pages to close, since they may still need the old one's files.
self.addEventListener("install", (event) => event.waitUntil(keepAll()));
self.addEventListener("activate", (event) => event.waitUntil(dropOlder()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const url = request.url.replace(/(index\.html)?([?#].*)?$/, "");
  if (request.method !== "GET" || !urls.includes(url)) return;
  const kept = () => caches.match(url, { cacheName, ignoreVary: true });
  // Pages come from the network while there is one, so that a release is seen at once.
  const [first, second] =
    request.mode === "navigate" ? [() => fetch(request), kept] : [kept, () => fetch(request)];
  event.respondWith(first().then((response) => response ?? second(), second));
});
