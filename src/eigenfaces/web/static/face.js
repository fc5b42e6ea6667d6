// The panel for one face of a photo: its answer, why, and giving it a name.

import { explain } from "./batch.js";
import { label } from "./boxes.js";
import { attempt, byId, element, pause, setStatus, turns } from "./dom.js";
import { enrolFiles, movePicture, undoEnrolment } from "./enrolling.js";
import { gallery, personNamed, refresh } from "./gallery.js";
import { toast } from "./toast.js";
import { why } from "./why.js";

// Evidence is costly, so none is asked for a face that the user only steps past.
const SETTLE_SECONDS = 0.15;

const nextFace = turns();
const form = byId("naming");
const input = byId("face-name");
const status = byId("face-status");

let shown = {};
// The panel is rebuilt after a change to the gallery, which must not cost the user's place in it.
let focused = null;

export function showFace(photo, face, isClicked) {
  const match = photo.matches[face];
  if (photo !== shown.photo || `${match.box}` !== `${shown.match.box}`) form.reset();
  shown = { photo, match };
  const isKnown = match.outcome === "known";
  byId("verdict").textContent = label(match);
  byId("verdict").dataset.outcome = match.outcome;
  byId("naming-label").textContent = isKnown ? "Somebody else? Type their name" : "Name this face";
  form.hidden = !match.box || match.outcome === "not_a_face";
  byId("guesses").replaceChildren(...(isKnown ? [refusal()] : match.is_close ? [guess(match)] : []));
  byId("reason").textContent = match.reason ?? "";
  byId("why").replaceChildren();
  byId("face").hidden = false;
  // A touch keyboard would cover the answer.
  (isClicked && !isKnown && matchMedia("(pointer: fine)").matches ? input : focused)?.focus({ preventScroll: true });
  focused = null;
  setStatus(status);
  const signal = nextFace();
  if (!match.box || !gallery.people.length) return;
  attempt(status, "Finding the evidence…", async () => {
    await pause(SETTLE_SECONDS);
    byId("why").replaceChildren(...why(await explain(photo, face, signal)));
  });
}

export function clearFace() {
  if (document.activeElement === input) focused = input;
  else if (byId("photo-result").contains(document.activeElement)) focused = byId("verdict");
  nextFace();
  byId("face").hidden = true;
  for (const id of ["verdict", "guesses", "reason", "why"]) byId(id).replaceChildren();
  setStatus(status);
}

function guess({ nearest }) {
  return element("button", { type: "button", onclick: () => enrol(nearest) }, "This is ", element("bdi", {}, nearest));
}

/** The face becomes a person of its own, who then takes their other photos from the wrong name too. */
function refusal() {
  const onclick = () => {
    let number = 1;
    while (personNamed(`Stranger ${number}`)) number++;
    enrol(`Stranger ${number}`);
  };
  return element("button", { type: "button", onclick }, "Not this person");
}

function enrol(name) {
  const { photo, match } = shown;
  attempt(status, "Enrolling…", async () => {
    form.inert = true;
    const report = await enrolFiles(name, [photo], { box: match.box.join() }).finally(() => (form.inert = false));
    if (report.problems.length && !report.held.length) throw new Error(report.problems[0]);
    form.reset();
    byId("verdict").focus({ preventScroll: true });
    if (report.held.length) return movePicture(...report.held[0], name);
    await refresh();
    if (!report.pictures.length) return toast("That picture was already enrolled.");
    toast([`Enrolled as ${report.name}.`, ...report.notes].join(" "), () => undoEnrolment([report]));
  });
}

form.onsubmit = (event) => {
  event.preventDefault();
  enrol(input.value);
};
