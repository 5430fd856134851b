// Keys, select-all, and keeping one's place. Every page works without this.
"use strict";

const entries = [...document.querySelectorAll("[data-entry]")];
const boxes = [...document.querySelectorAll("[name=chosen][type=checkbox]")];
const selectAll = document.querySelector("[data-select-all]");
const TYPING = "textarea, select, input:not([type=checkbox])";
const RESEND_MS = 2000;

const currentEntry = () => document.activeElement.closest("[data-entry]");

function focusEntry(place) {
  entries[Math.max(0, Math.min(place, entries.length - 1))]?.focus();
}

function controlFor(key) {
  if (key === "Enter") return document.activeElement === currentEntry() && currentEntry().querySelector("a");
  const isInReach = (control) => [null, currentEntry()].includes(control.closest("[data-entry]"));
  return [...document.querySelectorAll("[data-key]")].filter(isInReach).find((c) => c.dataset.key === key);
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches(TYPING)) return;
  const step = { j: 1, k: -1 }[event.key];
  const control = controlFor(event.key);
  if (step) {
    focusEntry(currentEntry() ? entries.indexOf(currentEntry()) + step : 0);
  } else if (control && !event.repeat) { // a key that is held down must not decide the whole queue
    event.preventDefault();
    if (control.matches(TYPING)) control.focus();
    else control.click();
  }
});

// The second half of a double click can land on the next page, where another memory has moved up.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
});

let sentAt = -Infinity;
document.addEventListener("submit", (event) => {
  // A form that is sent twice is refused the second time, and that answer would hide the first's undo.
  if (event.timeStamp - sentAt < RESEND_MS) return event.preventDefault();
  sentAt = event.timeStamp;
  const entry = event.submitter?.closest("[data-entry]") ?? currentEntry();
  if (entry) sessionStorage.place = entries.indexOf(entry);
});

function showSelection() {
  const ticked = boxes.filter((box) => box.checked).length;
  const count = document.querySelector("[data-selected]");
  count.textContent = Number(count.dataset.selected) + ticked;
  selectAll.checked = ticked === boxes.length;
  selectAll.indeterminate = ticked > 0 && ticked < boxes.length;
}

// A link would lose the ticks that the server has not seen, so it is followed by way of the form.
function keepTicksAndFollow(event) {
  const link = event.target.closest("a[href^='/']");
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!link || opensElsewhere || boxes.every((box) => box.checked === box.defaultChecked)) return;
  event.preventDefault();
  const keep = document.querySelector("[data-keep]");
  keep.name = "to";
  keep.value = link.getAttribute("href");
  keep.form.requestSubmit(keep);
}

if (selectAll) {
  selectAll.addEventListener("change", () => boxes.forEach((box) => (box.checked = selectAll.checked)));
  document.addEventListener("change", showSelection);
  document.addEventListener("click", keepTicksAndFollow);
  showSelection();
}

document.querySelector(".chooser select")?.addEventListener("change", (event) => event.target.form.submit());

document.querySelectorAll("[data-unscripted]").forEach((element) => (element.hidden = true));
document.querySelectorAll("[data-scripted]").forEach((element) => (element.hidden = false));
if (entries.length) {
  if (sessionStorage.place && document.querySelector(".notice")) focusEntry(Number(sessionStorage.place));
  sessionStorage.removeItem("place");
}
