// A concept's picture. The server says what is in it, dagre lays it out, and Panzoom moves it.

import { fetchDocument } from "./site.js";
import { Graph, layout } from "./vendor/dagre/dagre.esm.js";
import Panzoom from "./vendor/panzoom/panzoom.es.js";

const SPACING = { rankdir: "LR", nodesep: 10, edgesep: 8, ranksep: 56, marginx: 16, marginy: 16 };
const LEAST_READABLE_SCALE = 0.75;
const LEAST_HEIGHT = 150;
const PIXELS_PER_ARROW_KEY = 60;
const LONGEST_CLICK = 5; // pixels that the pointer may move; more is a drag
const ARROW_KEYS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const picture = document.querySelector(".picture");
const frame = picture.querySelector(".frame");
const stage = picture.querySelector(".stage");
const isWhole = picture.closest(".whole") !== null;
let graph;

function svg(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

const sized = (element) => ({ element, width: element.offsetWidth, height: element.offsetHeight, labelpos: "c" });

function place({ element, x, y, width, height }) {
  element.style.translate = `${x - width / 2}px ${y - height / 2}px`;
}

// A line leaves the side of one box and reaches the side of the other, through the points that the layout gives.
function arrow(start, end, { element, points }) {
  const direction = Math.sign(end.x - start.x);
  const side = (box, sign) => ({ x: box.x + (sign * box.width) / 2, y: box.y });
  const stops = direction ? [side(start, direction), ...points.slice(1, -1), side(end, -direction)] : points;
  const curves = stops.slice(1).map((to, before) => {
    const middle = (stops[before].x + to.x) / 2;
    return `C${middle} ${stops[before].y} ${middle} ${to.y} ${to.x} ${to.y}`;
  });
  const { relation, inferred } = element.dataset;
  return svg("path", {
    d: `M${stops[0].x} ${stops[0].y}${curves.join("")}`,
    class: `arrow ${relation} ${inferred === undefined ? "" : "inferred"}`,
    "marker-end": relation === "equivalentClass" ? "none" : "url(#head)",
  });
}

function draw() {
  graph = new Graph({ multigraph: true }).setGraph({ ...SPACING });
  stage.querySelectorAll(".node").forEach((node, number) => graph.setNode(String(number), sized(node)));
  stage.querySelectorAll(".edge").forEach((edge, number) => graph.setEdge(edge.dataset.start, edge.dataset.end, sized(edge), String(number)));
  layout(graph);
  const lines = svg("svg", { "aria-hidden": "true" });
  for (const node of graph.nodes()) place(graph.node(node));
  for (const edge of graph.edges()) {
    lines.append(arrow(graph.node(edge.v), graph.node(edge.w), graph.edge(edge)));
    if (graph.edge(edge).width) place(graph.edge(edge));
  }
  stage.prepend(lines);
  if (!isWhole) frame.style.height = `${Math.max(LEAST_HEIGHT, graph.graph().height)}px`; // the style sheet bounds it
}

// The whole, if it is readable so; otherwise as much as there is room for around the centre.
function fitted(leastScale) {
  const { width, height } = graph.graph();
  const scale = Math.max(leastScale, Math.min(1, frame.clientWidth / width, frame.clientHeight / height));
  const offset = (room, size, middle) => (size <= room ? (room - size) / 2 : Math.min(0, Math.max(room - size, room / 2 - middle)));
  const centre = graph.node("0");
  return { scale, x: offset(frame.clientWidth / scale, width, centre.x), y: offset(frame.clientHeight / scale, height, centre.y) };
}

function fit(leastScale = 0) {
  const { scale, x, y } = fitted(leastScale);
  view.zoom(scale, { force: true });
  view.pan(x, y);
}

function zoomBy(factor) {
  const { left, top, width, height } = frame.getBoundingClientRect();
  view.zoomToPoint(view.getScale() * factor, { clientX: left + width / 2, clientY: top + height / 2 });
}

// The box that is opened stays where it is on the screen, and the others make room.
async function openOutwards(link) {
  const box = () => graph.nodes().map((number) => graph.node(number)).find(({ element }) => element.dataset.node === link.parentElement.dataset.node);
  const before = box();
  const fresh = await fetchDocument(link.href).catch(() => location.assign(link.href));
  if (!fresh) return;
  stage.replaceChildren(...fresh.querySelector(".stage").children);
  draw();
  const after = box() ?? graph.node("0");
  view.pan(before.x - after.x, before.y - after.y, { relative: true });
  if (fitted(0).scale >= LEAST_READABLE_SCALE) fit();
  after.element.lastElementChild.focus({ preventScroll: true });
  if (isWhole) history.replaceState(null, "", link.href);
  else document.getElementById("enlarge").href = link.href;
}

// The keyboard can reach a box that is out of sight.
function bringIntoView({ target }) {
  const box = target.getBoundingClientRect();
  const room = frame.getBoundingClientRect();
  if (target === frame || !target.matches(":focus-visible")) return;
  const dx = Math.max(0, room.left - box.left) + Math.min(0, room.right - box.right);
  const dy = Math.max(0, room.top - box.top) + Math.min(0, room.bottom - box.bottom);
  view.pan(dx / view.getScale(), dy / view.getScale(), { relative: true });
}

picture.classList.add("drawn");
draw();
const start = fitted(LEAST_READABLE_SCALE);
const view = Panzoom(stage, { canvas: true, cursor: "grab", overflow: "clip", minScale: 0.1, maxScale: 3, startScale: start.scale, startX: start.x, startY: start.y });
const actions = { in: () => zoomBy(1.3), out: () => zoomBy(1 / 1.3), fit: () => fit() };
let pressed = null;

picture.querySelector(".controls").hidden = false;
picture.querySelector(".controls").addEventListener("click", ({ target }) => actions[target.name]?.());
frame.addEventListener("focusin", bringIntoView);
frame.addEventListener("pointerdown", (event) => (pressed = event), true);
// Within a longer view, the wheel alone still scrolls the page.
frame.addEventListener("wheel", (event) => (isWhole || event.ctrlKey) && view.zoomWithWheel(event), { passive: false });
frame.addEventListener("click", (event) => {
  const wasDragged = pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > LONGEST_CLICK;
  pressed = null;
  const more = event.target.closest(".more");
  if (wasDragged || more) event.preventDefault();
  if (more && !wasDragged) openOutwards(more);
});
frame.addEventListener("keydown", (event) => {
  pressed = null; // Enter clicks too, and is no drag
  const step = ARROW_KEYS[event.key];
  const action = actions[{ "+": "in", "=": "in", "-": "out" }[event.key]];
  if (event.ctrlKey || event.metaKey || event.altKey || !(step || action)) return;
  event.preventDefault();
  action ? action() : view.pan(...step.map((sign) => sign * PIXELS_PER_ARROW_KEY), { relative: true });
});
