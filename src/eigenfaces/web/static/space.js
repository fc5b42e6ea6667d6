// The view that mixes a face from the eigenfaces.

import { call } from "./api.js";
import { attempt, byId, element, setStatus, turns } from "./dom.js";
import { gallery } from "./gallery.js";

const DEVIATIONS = 3; // how far a slider reaches, unless somebody lies further out

const signed = new Intl.NumberFormat("en", { minimumFractionDigits: 2, signDisplay: "exceptZero" });
const status = byId("space-status");
const start = byId("start");
const nextTurn = turns();

let space = null;
let sliders = [];
// These outlast a change to the gallery. While `startName` is set, the weights are that person's.
let weights = [];
let startName = null;

export function show() {
  if (!gallery.people.length) return;
  attempt(status, "Fitting the face space…", async () => {
    space = await call("GET", "space", { signal: nextTurn() });
    const labels = space.eigenfaces.map(sliderFor);
    sliders = labels.map((label) => label.querySelector("input"));
    byId("sliders").replaceChildren(...labels);
    start.replaceChildren(new Option("Choose…"), ...space.people.map(({ name }) => new Option(name)));
    byId("explorer").hidden = false;
    if (startName === null) mix();
    else startFrom(startName);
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
  const places = [weights, ...space.people.map((person) => person.weights)];
  const reach = Math.ceil(Math.max(DEVIATIONS, ...places.map((place) => Math.abs(place[index] ?? 0))));
  const oninput = () => setWeights(sliders.map((slider) => slider.valueAsNumber));
  const strongest = eigenface.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  const canvas = element("canvas", { ariaHidden: true });
  paint(
    canvas,
    eigenface.map((value) => 128 + (127 * value) / strongest),
  );
  const share = `${(100 * space.shares[index]).toFixed(1)}%`;
  return element(
    "label",
    { className: "card", title: `${share} of the variance` },
    canvas,
    element("span", {}, element("b", {}, `Eigenface ${index + 1}`), ` ${share}`),
    element("input", { type: "range", min: -reach, max: reach, step: 0.05, oninput }),
    element("span", { className: "value", ariaHidden: true }),
  );
}

/** m + Uw, with the weights in standard deviations. */
function mix() {
  const levels = Float32Array.from(space.mean);
  space.eigenfaces.forEach((eigenface, index) => {
    sliders[index].value = weights[index] ?? 0;
    const weight = sliders[index].valueAsNumber;
    sliders[index].nextSibling.textContent = `${signed.format(weight)} σ`;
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

function setWeights(values, name = null) {
  [weights, startName] = [values, name];
  start.selectedIndex = 1 + space.people.findIndex((person) => person.name === name);
  mix();
}

/** The mean face stands in for somebody who has been forgotten. */
function startFrom(name) {
  const person = space.people.find((person) => person.name === name);
  setWeights(person?.weights ?? [], person?.name);
}

const normal = () => Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());

start.onchange = () => startFrom(space.people[start.selectedIndex - 1]?.name);
byId("random").onclick = () => setWeights(sliders.map(normal));
byId("reset").onclick = () => setWeights([]);
