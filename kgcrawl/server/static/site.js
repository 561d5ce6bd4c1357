// What every view shares. Each works without it. It only ever shows markup that our own server has escaped.

const LIVE_MILLISECONDS = 2000;
const PENDING_MILLISECONDS = 250;
const TYPED = "kgcrawl-typed";

export async function fetchDocument(address, { orItsError = false } = {}) {
  const response = await fetch(address);
  if (!response.ok && !orItsError) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Changes only what differs, so that the reader keeps the focus, a selection and what has been typed.
function morph(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (node.nodeName !== fresh.nodeName) return node.replaceWith(fresh);
  if (node.nodeType !== Node.ELEMENT_NODE) return node.replaceData(0, node.length, fresh.data);
  for (const name of node.getAttributeNames()) if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  const children = [...node.childNodes];
  const freshChildren = [...fresh.childNodes];
  children.forEach((child, place) => (place < freshChildren.length ? morph(child, freshChildren[place]) : child.remove()));
  node.append(...freshChildren.slice(children.length));
}

// Regions marked `data-live` follow the crawl, more often with `data-soon`. `data-pending` waits for slow work.
async function update() {
  if (!document.hidden) {
    const waiting = document.querySelector("[data-pending]")?.closest("[data-region], main");
    const fresh = await fetchDocument(location.href, { orItsError: Boolean(waiting) }).catch(() => null);
    document.getElementById("offline").hidden = fresh !== null;
    const regions = waiting ? [waiting] : document.querySelectorAll("[data-live]");
    for (const region of fresh ? regions : []) morph(region, fresh.getElementById(region.id) ?? region);
  }
  scheduleUpdate();
}

function scheduleUpdate() {
  if (document.querySelector("[data-pending], [data-soon]")) setTimeout(update, PENDING_MILLISECONDS);
  else if (document.querySelector("[data-live]")) setTimeout(update, LIVE_MILLISECONDS);
}

// If this fails, the link that it would replace is still there.
async function openBranch(event) {
  const link = event.target.open && event.target.querySelector(":scope > a.unopened");
  const fresh = link && (await fetchDocument(link.href).catch(() => null));
  if (fresh) link.replaceWith(fresh.querySelector(".tree > ul"));
}

// A control with `data-key` is worked by that key, unless the reader is typing.
function pressShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.matches("input, textarea, select")) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  control.matches("input") ? control.select() : control.click();
}

// The other language is another page, so what has been typed is carried over to it.
function saveTyped() {
  const fields = [...document.querySelectorAll("input[id], select[id], textarea[id]")];
  sessionStorage.setItem(TYPED, JSON.stringify({ path: location.pathname, fields: fields.map((f) => [f.id, f.value]) }));
}

function restoreTyped() {
  const typed = JSON.parse(sessionStorage.getItem(TYPED));
  sessionStorage.removeItem(TYPED);
  for (const [id, value] of typed?.path === location.pathname ? typed.fields : []) {
    const field = document.getElementById(id);
    if (field) field.value = value;
  }
}

document.addEventListener("toggle", openBranch, true);
document.addEventListener("keydown", pressShortcut);
document.querySelector(".switch").addEventListener("click", saveTyped);
document.getElementById("filters")?.addEventListener("change", ({ target }) => target.matches("select") && target.form.requestSubmit());
restoreTyped();
scheduleUpdate();
