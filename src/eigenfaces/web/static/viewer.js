// A scanned photo at full size, with the box of the face that it was opened by.

import { call } from "./api.js";
import { clearBoxes, drawBoxes } from "./boxes.js";
import { attempt, byId, turns } from "./dom.js";

const viewer = byId("viewer");
const stage = viewer.querySelector(".stage");
const image = stage.querySelector("img");
const nextTurn = turns();

/** Show the photo of `faces[at]`, who is called `name` if they have one. */
export function view(faces, at, name) {
  const { id, file, box } = faces[at];
  byId("viewer-title").textContent = file;
  byId("viewer-previous").onclick = () => view(faces, (at + faces.length - 1) % faces.length, name);
  byId("viewer-next").onclick = () => view(faces, (at + 1) % faces.length, name);
  if (!viewer.open) viewer.showModal();
  stage.hidden = true;
  attempt(byId("viewer-status"), "Opening…", async () => {
    const { size, picture } = await call("GET", "collection/photo", { query: { face: id }, signal: nextTurn() });
    Object.assign(image, { src: picture, alt: file });
    stage.style.setProperty("--aspect", size[0] / size[1]);
    stage.hidden = false;
    drawBoxes(stage, [{ box, name, outcome: name ? "known" : "unknown" }], size);
  });
}

export const closeViewer = () => viewer.close();

viewer.onclose = () => {
  if (viewer.open) return;
  nextTurn();
  clearBoxes(stage);
  image.removeAttribute("src");
  image.alt = byId("viewer-title").textContent = "";
};
viewer.onkeydown = ({ key }) => ({ ArrowLeft: byId("viewer-previous"), ArrowRight: byId("viewer-next") })[key]?.click();
byId("viewer-close").onclick = closeViewer;
