// The panel for one face of a photo: its answer, why, and giving it a name.

import { label } from "./boxes.js";
import { attempt, byId, element, setStatus } from "./dom.js";
import { enrolFiles, movePicture, undoEnrolment } from "./enrolling.js";
import { personNamed, refresh } from "./gallery.js";
import { toast } from "./toast.js";
import { why } from "./why.js";

const form = byId("naming");
const input = byId("face-name");
const status = byId("face-status");

let shown = {};
// The panel is rebuilt after a change to the gallery, which must not cost the user's place in it.
let focused = null;

/** `explanation` is a promise. */
export function showFace(photo, match, explanation, isClicked) {
  if (photo !== shown.photo || `${match.box}` !== `${shown.match.box}`) form.reset();
  const own = (shown = { photo, match });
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
  setStatus(status, "Finding the evidence…", "busy");
  explanation.then(
    (evidence) => {
      if (own !== shown) return;
      setStatus(status);
      if (!evidence) return;
      byId("reason").textContent = evidence.reason;
      byId("why").replaceChildren(...why(evidence));
    },
    (error) => own === shown && setStatus(status, error.message, "error"),
  );
}

export function clearFace() {
  if (document.activeElement === input) focused = input;
  else if (byId("photo-result").contains(document.activeElement)) focused = byId("verdict");
  shown = { ...shown };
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
