// The query editor: highlighting and line numbers over the form's own text area.

import "./site.js"; // first, since it may put typed text back
import { createEditor } from "./vendor/prism-code-editor/index.js";
import "./vendor/prism-code-editor/prism/languages/sparql.js";

const form = document.getElementById("editor");
const label = form.querySelector("label[for=query]");
const plain = document.getElementById("query");
const heading = label.textContent;
const editor = createEditor(null, { language: "sparql", value: plain.value, onUpdate: showWhoseItIs });

function showWhoseItIs(text) {
  label.textContent = text === plain.defaultValue ? heading : label.dataset.neutral;
  form.querySelector(".faulty")?.classList.remove("faulty");
}

function runOnControlEnter(event) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    form.requestSubmit();
  }
}

function showFault({ line, column }) {
  const faulty = editor.lines[line];
  if (!faulty) return;
  const lines = editor.value.split("\n");
  const before = [...lines.slice(0, line - 1), [...lines[line - 1]].slice(0, column - 1).join("")].join("\n");
  editor.textarea.setSelectionRange(before.length, before.length);
  if (matchMedia("(hover: hover)").matches) editor.textarea.focus({ preventScroll: true }); // a phone would open its keyboard
  editor.container.scrollTop = faulty.offsetTop - editor.container.clientHeight / 2;
  faulty.classList.add("faulty");
}

for (const name of ["id", "name", "required", "placeholder"]) editor.textarea[name] = plain[name];
plain.replaceWith(editor.container);
form.addEventListener("keydown", runOnControlEnter);

const problem = document.getElementById("problem");
if (problem && editor.value === plain.defaultValue) showFault(problem.dataset);
// After Run, the outcome may be below the screen. The address has the text only then.
if (new URLSearchParams(location.search).has("query") && !location.hash) {
  document.querySelector("#outcome > .notice, #result .toolbar")?.scrollIntoView({ block: "nearest" });
}
