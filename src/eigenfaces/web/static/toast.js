// Saying what was just done, and offering to take it back.

import { byId } from "./dom.js";

const SECONDS = 4;

const button = byId("undo");

let timer;

/** A message with an `undo` function stays until it is used, closed or replaced. */
export function toast(text = "", undo = null) {
  clearTimeout(timer);
  if (byId("toast").contains(document.activeElement)) document.querySelector("main").focus({ preventScroll: true });
  byId("toast-text").textContent = text;
  button.hidden = byId("toast-close").hidden = !undo;
  button.onclick = undo && (() => takeBack(undo));
  if (text && !undo) timer = setTimeout(toast, 1000 * SECONDS);
}

async function takeBack(undo) {
  toast("Undoing…");
  try {
    await undo();
    toast("Undone.");
  } catch (error) {
    toast(error.message, error.status === 404 ? null : undo);
  }
}

byId("toast-close").onclick = () => toast();
addEventListener("keydown", (event) => {
  const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey);
  // In a field with text, the keys belong to the field.
  if (isUndo && !event.target.matches("input[list]:not(:placeholder-shown), [type=search], dialog *")) button.click();
});
