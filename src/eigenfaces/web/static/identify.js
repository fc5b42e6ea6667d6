// The view that shows dropped photos with their boxes and names.

import { call } from "./api.js";
import { clearBoxes, drawBoxes, rollCall } from "./boxes.js";
import { attempt, byId, element, setStatus, turns } from "./dom.js";
import { clearFace, showFace } from "./face.js";
import { gallery } from "./gallery.js";

const stage = byId("photo");
const status = byId("identify-status");
const nextPhoto = turns();
const nextList = turns();

let files = [];
let shown = { index: 0, face: 0, preview: null };

export function receive(dropped) {
  const visible = dropped.filter(({ file }) => !file.name.startsWith("."));
  files = (visible.length ? visible : dropped).map(({ file }) => file);
  shown = { index: 0, face: 0, preview: null };
  byId("face-name").value = "";
  clear();
  show();
}

export function show() {
  if (!files.length) return;
  if (files.length > 1) listPhotos(nextList());
  showPhoto();
}

export function clear() {
  nextPhoto();
  nextList();
  setStatus(status);
  clearBoxes(stage);
  clearFace();
  byId("photos").replaceChildren();
}

function showPhoto() {
  const signal = nextPhoto();
  const image = files[shown.index];
  const request = { form: { image }, signal };
  clearBoxes(stage);
  clearFace();
  stage.hidden = !shown.preview;
  byId("identify-result").hidden = false;
  byId("photos").querySelectorAll("button").forEach((button, at) => (button.ariaCurrent = at === shown.index));
  attempt(status, `Looking at ${image.name}…`, async () => {
    // An explanation is a match with its evidence, so the boxes and the reasons are of one model.
    const [matches, preview] = await Promise.all([
      call("POST", gallery.people.length ? "explain" : "identify", request),
      shown.preview ?? call("POST", "preview", request),
    ]);
    shown.preview = preview;
    stage.style.setProperty("--aspect", preview.size[0] / preview.size[1]);
    Object.assign(stage.querySelector("img"), { src: preview.picture, alt: image.name });
    stage.hidden = false;

    const select = (face, isClicked) => {
      shown.face = face;
      stage.querySelectorAll(".box").forEach((box, at) => (box.ariaPressed = at === face));
      showFace(image, matches[face], isClicked);
    };
    drawBoxes(stage, matches, preview.size, (face) => select(face, true));
    select(Math.min(shown.face, matches.length - 1), false);
  });
}

/** A line for each photo, which is filled in when its turn comes. */
async function listPhotos(signal) {
  const lines = files.map((image, index) => {
    const answer = element("small", { dir: "auto" }, "…");
    const onclick = () => {
      shown = { index, face: 0, preview: null };
      showPhoto();
    };
    const button = element("button", { onclick }, element("bdi", {}, image.name), answer);
    byId("photos").append(element("li", {}, button));
    return { image, answer };
  });
  for (const { image, answer } of lines) {
    try {
      const matches = await call("POST", "identify", { form: { image }, signal });
      answer.textContent = rollCall(matches);
    } catch (error) {
      if (signal.aborted) return;
      answer.textContent = error.status >= 400 && error.status < 500 ? "Cannot be read" : "No answer";
    }
  }
}
