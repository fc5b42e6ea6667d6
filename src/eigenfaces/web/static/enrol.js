// The view that enrols dropped photos and pictures from the camera.

import { call } from "./api.js";
import { batches, folderNames } from "./batches.js";
import { Camera } from "./camera.js";
import { attempt, byId, counted, element, setStatus } from "./dom.js";
import { refresh } from "./gallery.js";
import { setTray, tray } from "./tray.js";

const status = byId("enrol-status");
const problems = byId("enrol-problems");
const camera = new Camera(byId("enrol-camera"), () => {
  byId("take").hidden = !camera.isOn;
  byId("enrol-toggle").textContent = camera.isOn ? "Stop the camera" : "Use the camera";
  if (camera.isOn) byId("take").focus();
});

let taken = 0;

// This view shows only what the user gave it, so a change to the gallery leaves it as it is.
export function show() {}
export function clear() {}

export function leave() {
  camera.stop();
  clearReport();
}

export function receive(pictures) {
  clearReport();
  setTray([...tray.pictures, ...pictures]);
  if (!camera.isOn) byId("enrol-name").focus();
}

function clearReport() {
  if (tray.isLocked) return;
  setStatus(status);
  problems.replaceChildren();
}

async function enrolTray() {
  const { pictures } = tray;
  const typed = byId("enrol-name").value.trim();
  const names = typed ? pictures.map(() => typed) : folderNames(pictures);
  if (!names) throw new Error("Type the person's name first.");
  const totals = { people: new Set(), added: 0, duplicates: 0, skipped: 0, failed: 0 };
  let done = 0;
  for (const batch of batches(pictures, names)) {
    setStatus(status, `Enrolling… ${done} of ${pictures.length} done`, "busy");
    tally(await send(batch), totals);
    done += batch.pictures.length;
    // Whatever is not reached stays in the tray, to be sent again.
    setTray(tray.pictures.filter((picture) => !batch.pictures.includes(picture)));
  }
  await refresh();
  if (totals.added) byId("enrol-name").value = "";
  setStatus(status, describe(totals), totals.added || totals.duplicates ? "" : "error");
}

/** The service's report, also for pictures that it refuses. Throws if trying again later might work. */
async function send({ name, pictures }) {
  const image = pictures.map(({ file }) => file);
  const failed = (files, cause) => files.map((file) => ({ message: `${file.name}: ${cause}` }));
  if (!name) {
    const loose = image.filter((file) => file.type.startsWith("image/") && !file.name.startsWith("."));
    const skipped = image.filter((file) => !loose.includes(file));
    return { skipped, failures: failed(loose, "lies in no person's folder") };
  }
  try {
    const photos = pictures.some(({ isFromCamera }) => isFromCamera);
    return await call("POST", "people", { form: { name, image, photos } });
  } catch (error) {
    if (error.reply?.failures) return error.reply;
    if (error.status === 413) return { failures: failed(image, error.message) };
    throw error;
  }
}

function tally({ added = {}, duplicates = [], skipped = [], conflicts = [], failures }, totals) {
  for (const [name, count] of Object.entries(added)) {
    totals.people.add(name);
    totals.added += count;
  }
  totals.duplicates += duplicates.length;
  totals.skipped += skipped.length;
  totals.failed += failures.length + conflicts.length;
  problems.append(...[...failures, ...conflicts].map(({ message }) => element("li", {}, message)));
}

function describe({ people, added, duplicates, skipped, failed }) {
  const whose = people.size === 1 ? [...people][0] : counted(people.size, "person", "people");
  return [
    added ? `Enrolled ${counted(added, "picture")} of ${whose}.` : "Nothing new was enrolled.",
    duplicates && `${counted(duplicates, "was", "were")} already there.`,
    skipped && `Skipped ${counted(skipped, "file that is not a picture", "files that are not pictures")}.`,
    failed && `${counted(failed, "picture")} could not be used:`,
  ]
    .filter(Boolean)
    .join(" ");
}

function lock(isLocked) {
  tray.isLocked = isLocked;
  setTray(tray.pictures);
}

byId("enrol-form").onsubmit = async (event) => {
  event.preventDefault();
  clearReport();
  lock(true);
  await attempt(status, "Enrolling…", enrolTray);
  lock(false);
};
byId("enrol-clear").onclick = () => {
  setTray([]);
  byId("enrol-files").focus();
};
byId("enrol-toggle").onclick = () =>
  camera.isOn ? camera.stop() : attempt(status, "Starting the camera…", () => camera.start());
byId("take").onclick = async () =>
  receive([{ file: await camera.frame(`camera-${++taken}.jpg`), folders: [], isFromCamera: true }]);
setTray([]);
