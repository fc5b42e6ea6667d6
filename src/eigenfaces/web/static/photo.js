// One photo with its boxes: zooming in, and picking a face.

import { call } from "./api.js";
import { clearBoxes, drawBoxes, nearestBox, rollCall } from "./boxes.js";
import { byId, turns } from "./dom.js";
import { clearFace, showFace } from "./face.js";

const MOST_ZOOM = 8;
const PREVIEW_SIDE = 2400;

const viewport = byId("viewport");
const stage = byId("photo");
const image = stage.querySelector("img");
const nextPhoto = turns();

// These outlast a change to the gallery.
let shown = { photo: null, face: 0, zoom: 1 };
let drawn = null; // the matches

/** `matches` is null while there are none. */
export function showPhoto(photo, matches) {
  if (photo !== shown.photo) shown = { photo, face: 0, zoom: 1 };
  byId("photo-name").textContent = photo.path;
  byId("single").hidden = false;
  byId("photo-result").hidden = !photo.size;
  if (photo.size && !shown.isLoaded) load(photo);
  if (matches === drawn) return;
  clearMatches();
  if (matches) draw(photo, matches);
}

export function clearPhoto() {
  clearMatches();
  byId("single").hidden = true;
}

function clearMatches() {
  drawn = null;
  clearFace();
  clearBoxes(stage);
  byId("roll-call").replaceChildren();
}

/** The thumbnail stands in until the larger picture comes, or if it never does. */
function load({ file, path, size, thumbnail }) {
  shown.isLoaded = true;
  Object.assign(image, { src: thumbnail, alt: path });
  viewport.style.setProperty("--aspect", size[0] / size[1]);
  setZoom(1);
  call("POST", "preview", { form: { image: file, side: PREVIEW_SIDE }, signal: nextPhoto() }).then(
    ({ picture }) => (image.src = picture),
    () => {},
  );
}

function draw({ size }, matches) {
  drawn = matches;
  drawBoxes(stage, matches, size, "button");
  byId("roll-call").textContent = matches.length > 1 ? rollCall(matches) : "";
  byId("face-steps").hidden = matches.length === 1;
  pick(Math.min(shown.face, matches.length - 1));
}

const boxes = () => [...stage.querySelectorAll(".box")];

function pick(face, isClicked = false) {
  shown.face = face;
  // Only the picked box is a stop for Tab, or a crowd would stand between the keyboard and the panel.
  boxes().forEach((box, at) => Object.assign(box, { ariaPressed: at === face, tabIndex: at === face ? 0 : -1 }));
  showFace(shown.photo, face, isClicked);
}

/** Pick the next face from left to right, or the one before. */
function step(by) {
  if (!drawn) return;
  const order = [...drawn.keys()].sort((a, b) => drawn[a].box[0] - drawn[b].box[0]);
  pick(order.at((order.indexOf(shown.face) + by) % order.length));
  centre();
}

function setZoom(zoom) {
  shown.zoom = Math.min(Math.max(zoom, 1), MOST_ZOOM);
  stage.style.width = `${100 * shown.zoom}%`;
  byId("zoom-out").ariaDisabled = shown.zoom === 1;
  byId("zoom-in").ariaDisabled = shown.zoom === MOST_ZOOM;
  centre();
}

function centre() {
  const box = boxes()[shown.face];
  if (!box) return;
  const left = box.offsetLeft + (box.offsetWidth - viewport.clientWidth) / 2;
  viewport.scrollTo(left, box.offsetTop + (box.offsetHeight - viewport.clientHeight) / 2);
}

stage.onclick = (event) => {
  // A click by keyboard has no place.
  const box = event.detail ? nearestBox(stage, event.clientX, event.clientY) : event.target.closest(".box");
  if (box) pick(boxes().indexOf(box), true);
};
stage.onkeydown = (event) => {
  const by = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (!by) return;
  event.preventDefault();
  step(by);
  boxes()[shown.face].focus({ preventScroll: true });
};
byId("previous-face").onclick = () => step(-1);
byId("next-face").onclick = () => step(1);
byId("zoom-in").onclick = () => setZoom(shown.zoom * 2);
byId("zoom-out").onclick = () => setZoom(shown.zoom / 2);
