// Asking the user a question.

import { byId } from "./dom.js";

const dialog = document.querySelector("dialog");
const input = byId("dialog-input");

byId("dialog-cancel").onclick = () => dialog.close();

/** Resolves to null if cancelled, or else to the text typed, or to true where there is no `field`. */
export function ask({ title, text = "", action, danger = false, field }) {
  byId("dialog-title").textContent = title;
  byId("dialog-text").textContent = text;
  byId("dialog-text").hidden = !text;
  Object.assign(byId("dialog-accept"), { textContent: action, className: danger ? "danger" : "primary" });
  Object.assign(input, { type: "text", value: "", hidden: !field, disabled: !field }, field);
  dialog.returnValue = "";
  dialog.showModal();
  input.select();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (dialog.open) return; // the event comes late, and this one is the previous question's
      resolve(dialog.returnValue ? !field || input.value : null);
      input.value = byId("dialog-title").textContent = byId("dialog-text").textContent = "";
    };
  });
}
