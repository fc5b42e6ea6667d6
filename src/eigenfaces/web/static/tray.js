// The files that wait to be enrolled, sorted by person, so that the user sees who is who before anything is stored.

import { byId, counted, element, NO_PICTURE } from "./dom.js";
import { namesFor, pointOutTwin } from "./names.js";

const SHOWN_ALONE = 11;
const SHOWN_EACH = 5;

const rule = byId("names-from");
const list = byId("tray");

/** A picture is {file, path, drop}. Sorting may give it one of `name`, `problem` and `skipped`. */
let pictures = [];
// The names that the user typed, by `key`.
const typed = new Map();

let drops = 0;
let addresses = [];

export async function addToTray(files) {
  drops++;
  pictures.push(...files.map((file) => ({ ...file, drop: drops })));
  if (files.some(({ path }) => path.includes("/")) && rule.value === "one") setRule("");
  await sortTray();
}

export function removeFromTray(gone = pictures) {
  const leaving = new Set(gone);
  pictures = pictures.filter((picture) => !leaving.has(picture));
  if (!pictures.length) setRule("one");
  draw();
}

/** A name typed under one rule must not take the pictures of another. */
export function setRule(value) {
  rule.value = value;
  typed.clear();
}

/** Ask the service whose each picture is. Each drop is a folder of its own to it. */
export async function sortTray() {
  try {
    for (const picture of pictures) Object.assign(picture, { name: null, problem: null, skipped: null });
    if (rule.value === "one") return;
    for (const own of Map.groupBy(pictures, ({ drop }) => drop).values()) {
      (await namesFor(own, rule.value)).forEach((naming, at) => Object.assign(own[at], naming));
    }
  } finally {
    draw();
  }
}

export const skippedFiles = () => pictures.filter(({ skipped }) => skipped);

/** A list of {key, name, problem, pictures}: the pictures that will be enrolled together, and as whom.
 * Those with a problem come first. */
export function trayPeople() {
  const sorted = Map.groupBy(
    pictures.filter(({ skipped }) => !skipped),
    ({ name, problem }) => name ?? problem ?? "",
  );
  return [...sorted]
    .map(([key, own]) => ({ key, name: typed.get(key) ?? own[0].name ?? "", problem: own[0].problem, pictures: own }))
    .sort((a, b) => Boolean(b.problem) - Boolean(a.problem));
}

function draw() {
  const people = trayPeople();
  const named = people.filter(({ pictures: [first] }) => first.name).length;
  const files = counted(pictures.length - skippedFiles().length, "file");
  const whose = named ? ` of ${counted(named, "person", "people")}` : "";
  byId("tray-title").textContent = pictures.length ? files + whose : "No pictures chosen";
  byId("enrol-submit").disabled = byId("enrol-clear").disabled = !pictures.length;
  rule.parentElement.hidden = pictures.length < 2;
  addresses.forEach(URL.revokeObjectURL);
  addresses = [];
  const waiting = people.length ? people : [{ key: "", name: typed.get("") ?? "", pictures: [] }];
  list.replaceChildren(...waiting.map((person) => entry(person, waiting.length === 1)));
  list.querySelectorAll("input").forEach(pointOutTwin);
}

function entry({ key, name, problem, pictures: own }, isAlone) {
  const oninput = () => typed.set(key, input.value.trim());
  const input = element("input", {
    value: name,
    required: isAlone,
    maxLength: 200,
    autocomplete: "off",
    dir: "auto",
    oninput,
  });
  input.setAttribute("list", "names");
  input.placeholder = isAlone ? " " : "Left out without a name";
  const title = isAlone ? "Name" : `${counted(own.length, "file")} of`;
  const shown = own.slice(0, isAlone ? SHOWN_ALONE : SHOWN_EACH);
  const rest = own.length > shown.length ? [element("li", { className: "rest" }, `+${own.length - shown.length}`)] : [];
  return element(
    "li",
    { className: "naming" },
    element("label", {}, title, input),
    problem ? element("small", { className: "warning" }, `No name: ${problem}.`) : "",
    element("small", { className: "twin", role: "status" }),
    element("ul", { className: "pictures" }, ...shown.map(thumbnail), ...rest),
  );
}

function thumbnail(picture) {
  const { file, path } = picture;
  const onclick = () => {
    removeFromTray([picture]);
    byId("tray-title").focus({ preventScroll: true });
  };
  // The service reads formats that the browser cannot show.
  const onerror = ({ target }) => Object.assign(target, { onerror: null, src: NO_PICTURE });
  addresses.push(URL.createObjectURL(file));
  return element(
    "li",
    { title: path },
    element("img", { loading: "lazy", decoding: "async", src: addresses.at(-1), alt: path, onerror }),
    element("button", { type: "button", className: "remove", ariaLabel: `Leave out ${path}`, onclick }, "×"),
  );
}

removeFromTray();
