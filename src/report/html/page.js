// Steps through a run. All markup comes ready-made and escaped from page.cpp, as numbered pieces.
"use strict";

const { pieces, runs } = JSON.parse(document.getElementById("data").textContent);
const overview = document.getElementById("overview");
const view = document.getElementById("run");
const hasOverview = overview.childElementCount > 0;

let run = null;
let step = 0;

const joined = (numbers) => numbers.map((number) => pieces[number]).join("");

function fill(slots) {
  for (const [name, numbers] of Object.entries(slots)) {
    view.querySelector(`[data-slot=${name}]`).innerHTML = joined(numbers);
  }
}

function mark(name, elements) {
  for (const element of view.querySelectorAll(`.${name}`)) element.classList.remove(name);
  for (const element of elements) element.classList.add(name);
}

// Scrolls the element's own pane, and never the page.
function reveal(element, margin) {
  if (!element) return;
  const pane = element.closest(".scroll");
  const outer = pane.getBoundingClientRect();
  const inner = element.getBoundingClientRect();
  const room = Math.min(margin, outer.height / 3);
  pane.scrollTop += Math.min(0, inner.top - outer.top - room) + Math.max(0, inner.bottom - outer.bottom + room);
}

function show(wanted) {
  step = Math.max(0, Math.min(run.steps.length - 1, wanted));
  const { slots, lit, waits } = run.steps[step];
  fill(slots);
  view.querySelector("input").value = view.querySelector("output").value = step;

  const cursor = view.querySelector(`[data-step="${step}"] .cursor`);
  const lines = view.querySelectorAll(".source li");
  const at = (numbers) => numbers.map((number) => lines[number]).filter(Boolean);
  mark("now", [cursor]);
  mark("lit", at(lit));
  mark("waits-here", at(waits));
  reveal(cursor, 160);
  // Of the lines run, those in the first one's file should be in sight, and above all the first.
  const first = at(lit)[0];
  reveal(at(lit).findLast((line) => line.parentNode === first.parentNode), 20);
  reveal(first, 20);
  reveal(view.querySelector(".changed"), 30);
}

function press(key) {
  const last = run.steps.length - 1;
  const next = step === last ? run.afterLast : step + 1;
  const target = {
    ArrowLeft: step - 1, ArrowUp: step - 1, ArrowRight: next, ArrowDown: next,
    PageUp: step - 10, PageDown: step + 10, Home: 0, End: last,
  }[key];
  if (target !== undefined) show(target);
  return target !== undefined;
}

// The address may end in #run=2&step=5. A run opens at its last step, where the claim fails.
function open() {
  const address = new URLSearchParams(location.hash.slice(1));
  run = runs[address.get("run") - 1] ?? (hasOverview ? null : runs[0]);
  overview.hidden = run !== null;
  view.hidden = run === null;
  if (!run) return;
  view.innerHTML = joined(run.view);
  view.querySelector(".back").hidden = !hasOverview;
  fill(run.slots);
  const wanted = Number.parseInt(address.get("step"), 10);
  show(Number.isNaN(wanted) ? Infinity : wanted);
}

addEventListener("hashchange", open);
addEventListener("keydown", (event) => {
  if (run && !event.altKey && !event.ctrlKey && !event.metaKey && press(event.key)) event.preventDefault();
});
view.addEventListener("input", (event) => show(event.target.valueAsNumber));
view.addEventListener("click", (event) => {
  const target = event.target.closest("[data-key], [data-step]");
  if (target?.dataset.key) press(target.dataset.key);
  else if (target) show(Number(target.dataset.step));
});
open();
