// The view that mixes a face from the eigenfaces.

import { call } from "./api.js";
import { attempt, byId, element, setStatus, turns } from "./dom.js";
import { gallery } from "./gallery.js";

const DEVIATIONS = 3; // how far a slider reaches, unless somebody lies further out

const status = byId("space-status");
const start = byId("start");
const nextTurn = turns();

let space = null;
let sliders = [];

export function show() {
  if (!gallery.people.length) return;
  attempt(status, "Fitting the face space…", async () => {
    space = await call("GET", "space", { signal: nextTurn() });
    const labels = space.eigenfaces.map(sliderFor);
    sliders = labels.map((label) => label.querySelector("input"));
    byId("sliders").replaceChildren(...labels);
    start.replaceChildren(new Option("The mean face"), ...space.people.map(({ name }) => new Option(name)));
    byId("explorer").hidden = false;
    mix();
  });
}

export function clear() {
  nextTurn();
  setStatus(status);
  space = null;
  sliders = [];
  byId("explorer").hidden = true;
  byId("sliders").replaceChildren();
  start.replaceChildren();
  byId("mix").width = 0;
}

function sliderFor(eigenface, index) {
  const reach = Math.ceil(Math.max(DEVIATIONS, ...space.people.map(({ weights }) => Math.abs(weights[index]))));
  const strongest = eigenface.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  const canvas = element("canvas", { ariaHidden: true });
  paint(canvas, eigenface.map((value) => 128 + (127 * value) / strongest));
  const share = `${(100 * space.shares[index]).toFixed(1)}%`;
  return element(
    "label",
    { className: "card", title: `${share} of the variance` },
    canvas,
    element("span", {}, element("b", {}, `Eigenface ${index + 1}`), ` ${share}`),
    element("input", { type: "range", min: -reach, max: reach, step: 0.05, value: 0, oninput: mix }),
  );
}

/** m + Uw, with the weights in standard deviations. */
function mix() {
  const levels = Float32Array.from(space.mean);
  space.eigenfaces.forEach((eigenface, index) => {
    const weight = sliders[index].valueAsNumber;
    for (let at = 0; at < levels.length; at++) levels[at] += weight * eigenface[at];
  });
  paint(byId("mix"), levels);
}

function paint(canvas, levels) {
  [canvas.width, canvas.height] = space.size;
  const image = new ImageData(...space.size);
  image.data.fill(255);
  levels.forEach((level, at) => image.data.fill(level, 4 * at, 4 * at + 3));
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function setWeights(weightAt) {
  sliders.forEach((slider, index) => (slider.value = weightAt(index)));
  mix();
}

const normal = () => Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());

start.onchange = () => setWeights((index) => space.people[start.selectedIndex - 1]?.weights[index] ?? 0);
byId("random").onclick = () => {
  start.selectedIndex = 0;
  setWeights(normal);
};
byId("reset").onclick = () => {
  start.selectedIndex = 0;
  setWeights(() => 0);
};
