// The panel for one face of a photo: its answer, why, and giving it a name.

import { label } from "./boxes.js";
import { attempt, byId, element, setStatus, toast } from "./dom.js";
import { change } from "./gallery.js";
import { why } from "./why.js";

const GUESSES = 3;

const form = byId("naming");
const input = byId("face-name");
const status = byId("face-status");

// The panel is rebuilt after a change to the gallery, which must not cost the user's place in it.
let focused = null;

export function showFace(image, match, isClicked) {
  const enrol = (name) =>
    attempt(status, "Enrolling…", async () => {
      form.inert = true;
      const request = { form: { name, image, box: match.box.join() } };
      const report = await change("POST", "people", request).finally(() => (form.inert = false));
      input.value = "";
      focused = byId("verdict");
      toast(report.duplicates.length ? "That picture was already enrolled." : `Enrolled as ${name}.`);
    });
  form.onsubmit = (event) => {
    event.preventDefault();
    enrol(input.value);
  };
  form.hidden = !match.box || match.outcome !== "unknown";
  const guess = ({ name }) =>
    element("button", { type: "button", onclick: () => enrol(name) }, "This is ", element("bdi", {}, name));
  byId("guesses").replaceChildren(...(form.hidden ? [] : (match.neighbours ?? []).slice(0, GUESSES).map(guess)));
  byId("verdict").textContent = label(match);
  byId("verdict").dataset.outcome = match.outcome;
  byId("why").replaceChildren(...(match.reason ? why(match) : []));
  byId("face").hidden = false;
  setStatus(status);
  (isClicked && !form.hidden ? input : focused)?.focus();
  focused = null;
}

export function clearFace() {
  if (document.activeElement === input) focused = input;
  byId("face").hidden = true;
  for (const id of ["verdict", "guesses", "why"]) byId(id).replaceChildren();
  setStatus(status);
}
