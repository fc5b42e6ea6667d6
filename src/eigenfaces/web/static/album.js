// The scanned faces of one person or unnamed group: selecting some, and saying who they are or are not.

import { call } from "./api.js";
import { ask } from "./dialog.js";
import { attempt, byId, counted, element, NO_PICTURE, refill } from "./dom.js";
import { change } from "./gallery.js";
import { go } from "./place.js";
import { toast } from "./toast.js";
import { closeViewer, view } from "./viewer.js";

const PAGE = 120;

const status = byId("photos-status");
const grid = byId("album-faces");
const order = byId("album-order");
const selected = new Set();

let album = null; // {name} or {group}
let faces = [];
let lastTicked = 0;

/** Pictures by face id. */
export async function thumbnailsOf(ids, signal) {
  const found = {};
  for (let start = 0; start < ids.length; start += PAGE) {
    const query = { face: ids.slice(start, start + PAGE) };
    Object.assign(found, await call("GET", "collection/thumbnails", { query, signal }));
  }
  return found;
}

/** Load at least `count` of the album's `total` faces. Those that were shown already keep their thumbnails. */
export async function showAlbum(wanted, total, signal, count = faces.length) {
  const isPerson = wanted.name !== undefined;
  const isReversed = isPerson && order.value === "doubtful";
  const loaded = [];
  for (let offset = 0; offset < Math.min(total, Math.max(count, 1)); offset += PAGE) {
    const limit = Math.min(PAGE, total - offset);
    const query = { ...wanted, limit, offset: isReversed ? total - offset - limit : offset };
    const page = await call("GET", "collection/faces", { query, signal });
    loaded.push(...(isReversed ? page.reverse() : page));
  }
  const thumbnails = Object.fromEntries(faces.map(({ id, thumbnail }) => [id, thumbnail]));
  const missing = loaded.map(({ id }) => id).filter((id) => !thumbnails[id]);
  Object.assign(thumbnails, await thumbnailsOf(missing, signal));
  if (wanted !== album) {
    selected.clear();
    byId("album-naming").reset();
  }
  album = wanted;
  faces = loaded.map((face) => ({ ...face, thumbnail: thumbnails[face.id] }));
  const reload = (count) => attempt(status, "Loading…", () => showAlbum(wanted, total, signal, count));
  byId("album").hidden = false;
  byId("album-title").textContent = `${album.name ?? "Who is this?"} · ${counted(total, "face")}`;
  byId("album-naming").hidden = isPerson;
  byId("confirm-faces").hidden = order.hidden = !isPerson;
  order.onchange = () => reload(PAGE);
  byId("reject-faces").textContent = isPerson ? "Not this person" : "Not in this group";
  byId("more-faces").hidden = faces.length >= total;
  byId("more-faces").onclick = () => reload(faces.length + PAGE);
  refill(grid, faces.map(tile));
  showSelection();
}

export function clearAlbum() {
  faces = [];
  byId("album").hidden = true;
  byId("album-title").replaceChildren();
  grid.replaceChildren();
  closeViewer();
}

function tile({ id, file, thumbnail, is_confirmed }, at) {
  const ontick = ({ target, shiftKey }) => {
    const [from, to] = shiftKey ? [Math.min(at, lastTicked), Math.max(at, lastTicked)] : [at, at];
    for (const face of faces.slice(from, to + 1)) selected[target.checked ? "add" : "delete"](face.id);
    lastTicked = at;
    showSelection();
  };
  const tabIndex = at ? -1 : 0;
  const tick = element("input", { type: "checkbox", ariaLabel: `Select ${file}`, onclick: ontick, tabIndex });
  const picture = element("img", { src: thumbnail ?? NO_PICTURE, alt: `Open ${file}` });
  return element(
    "li",
    { title: file },
    element("label", {}, tick),
    element("button", { onclick: () => view(faces, at, album.name), tabIndex }, picture),
    is_confirmed ? element("small", { className: "confirmed" }, "Confirmed") : "",
  );
}

const selection = () => faces.map(({ id }) => id).filter((id) => selected.has(id));

function showSelection() {
  const count = selection().length;
  grid.querySelectorAll("input").forEach((tick, at) => (tick.checked = selected.has(faces[at].id)));
  Object.assign(byId("select-all"), {
    checked: count === faces.length,
    indeterminate: count > 0 && count < faces.length,
  });
  byId("selection").textContent = count ? `${count} selected` : "Select all shown";
  for (const button of byId("album-actions").querySelectorAll("button")) button.disabled = !count;
}

/** `describe` is given the number of faces in words. */
function edit(json, describe, then = () => byId("select-all").focus({ preventScroll: true })) {
  attempt(status, "Saving…", async () => {
    byId("album").inert = true;
    const done = await change("POST", "collection/edits", { json }).finally(() => (byId("album").inert = false));
    selected.clear();
    byId("album-naming").reset();
    showSelection();
    then();
    toast(describe(counted(done.faces, "face")), () => change("DELETE", `collection/edits/${done.id}`));
  });
}

byId("select-all").onclick = ({ target }) => {
  for (const { id } of faces) selected[target.checked ? "add" : "delete"](id);
  showSelection();
};
byId("album-naming").onsubmit = (event) => {
  event.preventDefault();
  const name = byId("album-name").value.trim();
  edit(
    { action: "name", ...album, name },
    (faces) => `Named ${faces} as ${name}.`,
    () => go("photos", undefined, { replace: true }),
  );
};
byId("confirm-faces").onclick = () =>
  edit({ action: "confirm", ...album, faces: selection() }, (faces) => `Confirmed ${faces}.`);
byId("reject-faces").onclick = () =>
  edit(
    { action: album.name === undefined ? "ungroup" : "reject", ...album, faces: selection() },
    (faces) => `Took ${faces} out.`,
  );
byId("name-faces").onclick = async () => {
  const faces = selection();
  const text = () => `This names the ${counted(faces.length, "selected face")} only.`;
  const name = await ask({ title: "Who is this?", text, action: "Save", field: {} });
  if (name) edit({ action: "confirm", name, faces }, (faces) => `Named ${faces} as ${name}.`);
};
// Tab stops at one face only. The arrow keys move about the grid, from tick to tick or from photo to photo.
grid.addEventListener("focusin", ({ target }) => {
  for (const control of grid.querySelectorAll("input, button")) {
    control.tabIndex = control.closest("li").contains(target) ? 0 : -1;
  }
});
grid.onkeydown = (event) => {
  const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!by) return;
  event.preventDefault();
  const alike = [...grid.querySelectorAll(event.target.tagName)];
  alike[alike.indexOf(event.target) + by]?.focus();
};
