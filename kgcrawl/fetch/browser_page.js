// Runs in every page before the page's own scripts. It tells when the page has settled, and writes out what it shows.
(() => {
  const SHORT_TIMER_MS = 2000; // a longer one is housekeeping, not a step towards the content
  const QUIET_MS = 40;
  const IDLE_TIMEOUT_MS = 500;
  const HASH_BASE = 31;
  const ROUTE = /^#!?\//;
  const { setTimeout, clearTimeout, requestIdleCallback } = window;

  const timers = new Set();
  window.setTimeout = (action, delay, ...rest) => {
    if (typeof action !== "function" || delay > SHORT_TIMER_MS) return setTimeout(action, delay, ...rest);
    const timer = setTimeout(() => {
      timers.delete(timer);
      action.apply(window, rest);
    }, delay);
    timers.add(timer);
    return timer;
  };
  window.clearTimeout = window.clearInterval = (timer) => {
    timers.delete(timer);
    clearTimeout(timer);
  };

  // What a node shows: a web component shows its shadow tree, and a slot what was put into it.
  function shownChildren(node) {
    const assigned = node.assignedNodes?.() ?? [];
    return assigned.length ? assigned : (node.shadowRoot ?? node).childNodes;
  }

  // The length of the text beneath a node, and a hash of it.
  function measure(node, total = { length: 0, digest: 0 }) {
    if (node.nodeType === Node.TEXT_NODE) {
      const text = node.data.trim();
      total.length += text.length;
      for (let at = 0; at < text.length; at++) total.digest = (Math.imul(total.digest, HASH_BASE) + text.charCodeAt(at)) | 0;
    } else if (!["script", "style", "noscript"].includes(node.localName)) {
      for (const child of shownChildren(node)) measure(child, total);
    }
    return total;
  }

  function isSpent(node) {
    return ["noscript", "style"].includes(node.localName) || (node.localName === "script" && !/ld\+json/i.test(node.type));
  }

  function copyInto(inert, node) {
    const copy = inert.importNode(node, false);
    for (const child of shownChildren(node)) if (!isSpent(child)) copy.appendChild(copyInto(inert, child));
    return copy;
  }

  // A route has used up the fragment, so some sites name a heading in a parameter, as in #/guide?id=setup. Such a
  // parameter gives itself away: a link from this route to itself has an element's id in it.
  function anchorParameters(links) {
    const names = new Set();
    for (const link of links) {
      const [route, query] = link.hash.split("?");
      if (!query || route !== (location.hash.split("?")[0] || "#/")) continue;
      for (const [name, value] of new URLSearchParams(query)) if (isNaN(value) && document.getElementById(value)) names.add(name);
    }
    return names;
  }

  function dropAnchorsFromRoutes(root) {
    const links = [...root.querySelectorAll("a[href*='#']")]
      .map((element) => ({ element, hash: element.getAttribute("href").replace(/^[^#]*/, "") }))
      .filter((link) => ROUTE.test(link.hash));
    const anchors = anchorParameters(links);
    for (const { element, hash } of links) {
      const [route, query] = hash.split("?");
      const names = [...new URLSearchParams(query).keys()];
      if (names.length && names.every((name) => anchors.has(name))) {
        element.setAttribute("href", element.getAttribute("href").replace(/#.*/, () => route));
      }
    }
  }

  function html() {
    const inert = document.implementation.createHTMLDocument(); // where nothing loads and no component comes alive
    const root = copyInto(inert, document.documentElement);
    dropAnchorsFromRoutes(root);
    const base = root.querySelector("base[href]") ?? inert.createElement("base"); // a script may have moved the page
    base.setAttribute("href", document.baseURI.split("#")[0]);
    root.querySelector("head")?.prepend(base);
    return "<!doctype html>" + root.outerHTML;
  }

  // Waits until the page has had nothing to do for a moment, and reports on it.
  async function look() {
    const before = measure(document);
    await new Promise((resolve) => setTimeout(resolve, QUIET_MS));
    await new Promise((resolve) => requestIdleCallback(resolve, { timeout: IDLE_TIMEOUT_MS }));
    const now = measure(document);
    return { ...now, busy: now.digest !== before.digest || timers.size > 0 || document.readyState !== "complete" };
  }

  // Asks the running application for another of its pages, as the browser's Back button would.
  function go(url) {
    const [oldURL, newURL] = [location.href, url];
    history.replaceState(null, "", url);
    dispatchEvent(new PopStateEvent("popstate"));
    if (new URL(oldURL).hash !== location.hash) dispatchEvent(new HashChangeEvent("hashchange", { oldURL, newURL }));
  }

  Object.defineProperty(window, "__kgcrawl", { value: Object.freeze({ look, go, html }) });
})();
