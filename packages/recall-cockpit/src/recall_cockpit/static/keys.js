// Keys and select-all. Every page works without this: a key only presses a control that names it.
"use strict";

const entries = [...document.querySelectorAll("[data-entry]")];
const boxes = [...document.querySelectorAll("[name=chosen][type=checkbox]")];
const selectAll = document.querySelector("[data-select-all]");
const TYPING = "textarea, select, input:not([type=checkbox])";

const currentEntry = () => document.activeElement.closest("[data-entry]");

function focusEntry(place) {
  entries[Math.max(0, Math.min(place, entries.length - 1))]?.focus();
}

function controlFor(key) {
  return [...document.querySelectorAll("[data-key]")].find(
    (control) => control.dataset.key === key && [null, currentEntry()].includes(control.closest("[data-entry]")),
  );
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches(TYPING)) return;
  const step = { j: 1, k: -1 }[event.key];
  const control = controlFor(event.key);
  if (step) {
    focusEntry(currentEntry() ? entries.indexOf(currentEntry()) + step : 0);
  } else if (control && !event.repeat) { // a key that is held down must not decide the whole queue
    event.preventDefault();
    // The next page then goes on from the same place.
    if (control.matches("button")) sessionStorage.place = entries.indexOf(currentEntry());
    if (control.matches(TYPING)) control.focus();
    else control.click();
  }
});

document.addEventListener("change", (event) => {
  if (!selectAll) return;
  if (event.target === selectAll) boxes.forEach((box) => (box.checked = selectAll.checked));
  selectAll.checked = boxes.every((box) => box.checked);
  selectAll.indeterminate = !selectAll.checked && boxes.some((box) => box.checked);
});

document.querySelectorAll("[data-scripted]").forEach((element) => (element.hidden = false));
if (entries.length) {
  if (sessionStorage.place >= 0 && document.querySelector(".notice")) focusEntry(Number(sessionStorage.place));
  sessionStorage.removeItem("place");
}
