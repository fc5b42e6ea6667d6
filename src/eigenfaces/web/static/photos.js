// The view of the scanned photos: people and unnamed groups, each of which opens as an album.

import { clearAlbum, showAlbum, thumbnailsOf } from "./album.js";
import { call } from "./api.js";
import { attempt, byId, card, counted, NO_PICTURE, refill, setLines, setStatus, turns } from "./dom.js";
import { gallery, refresh } from "./gallery.js";
import { folded } from "./names.js";
import { addressOf, here } from "./place.js";

const PAGE = 28;

const status = byId("photos-status");
const search = byId("photos-search");
const nextTurn = turns();

let opened; // {name} or {group}
let counts = { people: PAGE, groups: PAGE }; // how many are shown
let loading = Promise.resolve();
let isQueued = false;

export function show(album) {
  const before = opened;
  opened = album;
  showScan();
  loading = attempt(status, "Loading…", async () => {
    await load();
    if (album !== before) byId(byId("album").hidden ? "photos-title" : "album-title").focus();
  });
}

/** Follow a scan or an edit in place, so that the user keeps their scrolling and selection. */
export function update() {
  opened = here().detail;
  showScan();
  if (isQueued) return;
  // A large collection may take longer to load than a scan takes to change it.
  isQueued = true;
  loading = loading.then(() => {
    isQueued = false;
    if (!byId("photos-view").hidden) return attempt(status, "Updating…", load);
  });
}

export function clear() {
  nextTurn();
  setStatus(status);
  byId("albums").hidden = byId("no-photos").hidden = true;
  for (const kind of ["people", "groups"]) byId(`scanned-${kind}`).replaceChildren();
  clearAlbum();
}

export function leave() {
  opened = undefined;
  search.value = "";
  counts = { people: PAGE, groups: PAGE };
}

function showScan() {
  const { scan } = gallery.health;
  const progress = scan?.total ? ` ${scan.done.toLocaleString("en")} of ${scan.total.toLocaleString("en")}` : "";
  setStatus(byId("scan-status"), ...(scan?.running ? [`${scan.step ?? "Scanning"}…${progress}`, "busy"] : []));
  byId("scan-again").hidden = !scan;
  byId("scan-again").ariaDisabled = Boolean(scan?.running);
  byId("scan-problems").hidden = !scan?.failed;
  byId("scan-problems").firstElementChild.textContent = `The scan had ${counted(scan?.failed ?? 0, "problem")}`;
  setLines(byId("scan-problems").lastElementChild, scan?.problems ?? []);
}

async function load() {
  const signal = nextTurn();
  const { photos, faces, people, groups } = await call("GET", "collection", { signal });
  const album = opened && [...people, ...groups].find(({ name, id }) => name === opened.name && id === opened.group);
  byId("photos-summary").textContent = photos ? `${counted(faces, "face")} in ${counted(photos, "photo")}.` : "";
  byId("no-photos").hidden = Boolean(photos || gallery.health.scan);
  if (album) await showAlbum(opened, album.faces, signal);
  else clearAlbum();
  byId("albums").hidden = Boolean(album) || !photos;
  if (album) return;
  const wanted = folded(search.value.trim());
  search.parentElement.hidden = people.length <= PAGE;
  const found = people.filter(({ name }) => folded(name).includes(wanted));
  await Promise.all([list("people", found, signal), list("groups", groups, signal)]);
  byId("no-groups").hidden = people.length + groups.length > 0;
}

async function list(kind, albums, signal) {
  const shown = albums.slice(0, counts[kind]);
  const ids = shown.map(({ cover }) => cover);
  const covers = await thumbnailsOf(ids, signal);
  const cards = shown.map(({ name, id, faces, cover }) => {
    const address = addressOf("photos", name === undefined ? { group: id } : { name });
    const made = card(address, covers[cover] ?? NO_PICTURE, name ?? "Who is this?", counted(faces, "face"));
    return Object.assign(made, { className: name === undefined ? "is-nameless" : "" });
  });
  refill(byId(`scanned-${kind}`), cards);
  byId(`scanned-${kind}`).parentElement.hidden = !albums.length;
  byId(`more-scanned-${kind}`).hidden = shown.length === albums.length;
  byId(`more-scanned-${kind}`).onclick = () => {
    counts[kind] += 3 * PAGE;
    update();
  };
}

search.oninput = update;
byId("scan-again").onclick = () =>
  attempt(status, "Starting…", async () => {
    await call("POST", "collection/scan");
    await refresh();
  });
