// The view that enrols dropped photos and pictures from the camera.

import { Camera } from "./camera.js";
import { attempt, byId, setStatus } from "./dom.js";
import { enrolFiles } from "./enrolling.js";
import { refresh } from "./gallery.js";
import { setReports } from "./outcome.js";
import { toast } from "./toast.js";
import { addToTray, removeFromTray, setRule, skippedFiles, sortTray, trayPeople } from "./tray.js";

// A person's pictures go in one request where they can, so that the gallery can check them against each other.
const REQUEST_FILES = 500;
const REQUEST_BYTES = 256 * 2 ** 20;

const status = byId("enrol-status");
const fields = byId("enrol-fields");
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
}

export function receive(files) {
  if (fields.disabled) return toast("Wait until this step is done, then add them again.");
  locked("Sorting the files…", () => addToTray(files)).then(() => {
    const inputs = byId("tray").querySelectorAll("input");
    if (!camera.isOn) (inputs.length === 1 ? inputs[0] : byId("tray-title")).focus();
  });
}

async function locked(text, work) {
  fields.disabled = true;
  await attempt(status, text, work);
  fields.disabled = false;
}

async function enrolTray() {
  const people = trayPeople();
  const nameless = people.filter(({ name }) => !name).flatMap(({ pictures }) => pictures);
  const requests = people
    .filter(({ name }) => name)
    .flatMap(({ name, pictures }) => chunks(pictures).map((chunk) => [name, chunk]));
  const total = requests.flatMap(([, pictures]) => pictures).length;
  const reports = [];
  let done = 0;
  try {
    for (const [name, pictures] of requests) {
      setStatus(status, `Enrolling… ${done} of ${total} done`, "busy");
      const photos = pictures.some(({ isFromCamera }) => isFromCamera);
      reports.push(await enrolFiles(name, pictures, { photos }));
      done += pictures.length;
    }
    const problems = [
      ...nameless.map(({ path, problem }) => `${path}: ${problem ?? "no name was given"}`),
      ...skippedFiles().map(({ path, skipped }) => `${path}: ${skipped}`),
    ];
    if (problems.length) reports.push({ pictures: [], duplicates: [], problems, notes: [] });
    removeFromTray();
  } finally {
    // After a failure, whatever was not reached stays in the tray, to be sent again.
    removeFromTray(requests.slice(0, reports.length).flatMap(([, pictures]) => pictures));
    await refresh().catch(() => {});
    if (reports.length) setReports(reports);
    byId("outcome-title").focus();
  }
}

function chunks(pictures) {
  const made = [[]];
  let bytes = 0;
  for (const picture of pictures) {
    bytes += picture.file.size;
    if (made.at(-1).length === REQUEST_FILES || (made.at(-1).length && bytes > REQUEST_BYTES)) {
      made.push([]);
      bytes = picture.file.size;
    }
    made.at(-1).push(picture);
  }
  return made;
}

byId("enrol-form").onsubmit = (event) => {
  event.preventDefault();
  locked("Enrolling…", enrolTray);
};
byId("names-from").onchange = async ({ target }) => {
  setRule(target.value);
  await locked("Sorting the files…", sortTray);
  target.focus();
};
byId("enrol-clear").onclick = () => {
  removeFromTray();
  byId("enrol-files").focus();
};
byId("enrol-toggle").onclick = () =>
  camera.isOn ? camera.stop() : attempt(status, "Starting the camera…", () => camera.start());
byId("take").onclick = async () => {
  const file = await camera.frame(`camera-${++taken}.jpg`);
  receive([{ file, path: file.name, isFromCamera: true }]);
};
