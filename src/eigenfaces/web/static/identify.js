// The view of dropped photos: all of them as thumbnails, or one with its faces.

import { attendance, batch, canRetry, matchesOf, retry, setPhotos } from "./batch.js";
import { rollCall } from "./boxes.js";
import { attempt, byId, card, counted, element, NO_PICTURE, setStatus } from "./dom.js";
import { namesFor } from "./names.js";
import { clearPhoto, showPhoto } from "./photo.js";
import { addressOf, go } from "./place.js";
import { toast } from "./toast.js";

// The filter's choices besides people, whose values are "known NAME".
const KINDS = { "": "All photos", unknown: "Unknown faces", not_a_face: "No face", error: "Not answered" };

const status = byId("identify-status");
const filter = byId("identify-filter");
const tiles = byId("thumbnails");

let isShown = false;
let opened = null;
let wanted = ""; // the filter's value, which outlasts its options

export async function receive(dropped) {
  // A folder's other files are left out. If the service cannot say which, each photo reports its silence.
  const namings = dropped.some(({ path }) => path.includes("/")) ? await namesFor(dropped).catch(() => []) : [];
  const photos = dropped.filter((_, at) => !namings[at]?.skipped);
  const replace = isShown;
  clear();
  leave();
  wanted = "";
  setPhotos(photos.length ? photos : dropped);
  go("identify", undefined, { replace });
}

export function show(number) {
  const before = opened;
  const isSingle = batch.photos.length === 1;
  opened = batch.photos[isSingle ? 0 : number] ?? null;
  isShown = true;
  byId("identify-view").classList.toggle("has-photos", batch.photos.length > 0);
  byId("batch").hidden = Boolean(opened) || !batch.photos.length;
  byId("photo-steps").hidden = isSingle;
  const tile = ({ number, file }) => card(addressOf("identify", number), NO_PICTURE, "", file.name);
  if (!opened) tiles.append(...batch.photos.map(tile));
  update();
  if (opened && !before) byId("photo-name").focus();
  if (before && !opened) tiles.children[before.number]?.firstChild.focus();
}

export function clear() {
  isShown = false;
  setStatus(status);
  tiles.replaceChildren();
  filter.replaceChildren();
  clearPhoto();
}

export function leave() {
  opened = null;
}

/** The filter's values that let a photo through. */
function kindsOf(photo) {
  const kinds = (matchesOf(photo) ?? []).map(({ name, outcome }) => (name === null ? outcome : `known ${name}`));
  return new Set(["", ...kinds, ...(photo.error ? ["error"] : [])]);
}

const passing = () => batch.photos.filter((photo) => photo === opened || kindsOf(photo).has(wanted));

function update() {
  if (!isShown || !batch.photos.length) return;
  const waiting = batch.photos.filter((photo) => !photo.error && !matchesOf(photo)).length;
  const unanswered = batch.photos.filter(canRetry);
  const silence = unanswered[0]?.error.message;
  if (waiting) setStatus(status, `Looking… ${batch.photos.length - waiting} of ${batch.photos.length} done`, "busy");
  else if (opened?.error) setStatus(status, opened.error.message, "error");
  else if (silence) setStatus(status, `${counted(unanswered.length, "photo")} got no answer. ${silence}`, "error");
  else setStatus(status);
  byId("retry").hidden = waiting > 0 || !unanswered.length;
  byId("attendance").disabled = waiting > 0 || unanswered.length > 0;
  if (opened) return updateOpened();
  updateFilter(waiting);
  updateTiles();
}

function updateOpened() {
  const photos = passing();
  const at = photos.indexOf(opened);
  byId("photo-place").textContent = `${at + 1} of ${photos.length}`;
  const step = (by) => go("identify", photos.at((at + by) % photos.length).number, { replace: true });
  byId("previous-photo").onclick = () => step(-1);
  byId("next-photo").onclick = () => step(1);
  showPhoto(opened, matchesOf(opened));
}

function updateFilter(waiting) {
  const every = batch.photos.flatMap((photo) => [...kindsOf(photo)]);
  const found = Map.groupBy(every, (kind) => kind);
  if (!waiting && !found.has(wanted)) wanted = "";
  const people = [...found.keys()].filter((kind) => !(kind in KINDS)).sort((a, b) => a.localeCompare(b));
  const [all, ...others] = Object.keys(KINDS).filter((kind) => found.has(kind));
  const option = (kind) => new Option(`${KINDS[kind] ?? kind.replace("known ", "")} (${found.get(kind).length})`, kind);
  filter.replaceChildren(...[all, ...people, ...others].map(option));
  filter.value = wanted;
}

function updateTiles() {
  for (const photo of batch.photos) {
    const tile = tiles.children[photo.number];
    const [image, answer] = tile.firstChild.children;
    const matches = matchesOf(photo);
    if (photo.thumbnail && !image.src.startsWith("data:")) image.src = photo.thumbnail;
    answer.textContent = matches ? rollCall(matches) : excuse(photo);
    tile.hidden = !kindsOf(photo).has(wanted);
    tile.classList.toggle("is-nameless", !matches?.some(({ name }) => name));
  }
}

function excuse(photo) {
  if (!photo.error) return "…";
  if (canRetry(photo)) return "No answer";
  return photo.error.status === 413 ? "Past a limit" : "Cannot be read";
}

async function downloadAttendance() {
  const { csv, rows, visitors } = await attendance();
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  element("a", { href, download: "attendance.csv" }).click();
  URL.revokeObjectURL(href);
  const count = (kind) => `${rows.filter(({ status }) => status === kind).length} ${kind}`;
  const unread = batch.photos.filter(({ error }) => error).length;
  const tally = [...["present", "unsure", "absent"].map(count), `about ${counted(visitors, "visitor")}`].join(", ");
  toast(`${tally}.${unread ? ` ${counted(unread, "photo")} could not be used.` : ""}`);
}

batch.onchange = update;
filter.onchange = () => {
  wanted = filter.value;
  update();
};
byId("retry").onclick = retry;
byId("attendance").onclick = () => attempt(status, "Making the list…", downloadAttendance);
