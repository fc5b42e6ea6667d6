// Asking the user a question.

import { byId } from "./dom.js";

const dialog = byId("question");
const input = byId("dialog-input");

let currentText = () => "";

byId("dialog-cancel").onclick = () => dialog.close();

/**
 * Resolves to null if cancelled, or else to the text typed, or to true where there is no `field`.
 * `text` is a function, so that the question can follow the gallery. If it gives undefined, the question lapses.
 */
export function ask({ title, text, action, danger = false, field }) {
  byId("dialog-title").textContent = title;
  Object.assign(byId("dialog-accept"), { textContent: action, className: danger ? "danger" : "primary" });
  Object.assign(input, { type: "text", value: "", hidden: !field, disabled: !field }, field);
  if (input.type === "text") input.setAttribute("list", "names");
  else input.removeAttribute("list");
  dialog.returnValue = "";
  dialog.showModal();
  input.select();
  currentText = text;
  updateQuestion();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (dialog.open) return; // the event comes late, and this one is the previous question's
      resolve(dialog.returnValue ? !field || input.value : null);
      input.form.reset();
      input.value = byId("dialog-title").textContent = byId("dialog-text").textContent = "";
    };
  });
}

export function updateQuestion() {
  if (!dialog.open) return;
  const text = currentText();
  if (text === undefined) dialog.close();
  else byId("dialog-text").textContent = text;
}
