// One person's pictures: adding, moving and removing them, and renaming or forgetting the person.

import { call } from "./api.js";
import { ask } from "./dialog.js";
import { attempt, byId, counted, element, setLines } from "./dom.js";
import { enrolFiles, movePicture, undoEnrolment } from "./enrolling.js";
import { change, personNamed, refresh } from "./gallery.js";
import { go } from "./place.js";
import { toast } from "./toast.js";

const PAGE = 120;
const FOR_GOOD = "from the gallery and its model. This cannot be undone.";

const status = byId("people-status");
const crops = byId("crops");

export function showPerson(person, signal) {
  byId("person").hidden = false;
  byId("person-name").textContent = person.name;
  if (!byId("question").open) byId("person-name").focus();
  byId("rename").onclick = () => rename(person.name);
  byId("forget").onclick = () => forget(person.name);
  byId("more-crops").onclick = () => addPage(person, signal);
  addPage(person, signal);
}

export function clearPerson() {
  byId("person").hidden = true;
  byId("person-name").replaceChildren();
  crops.replaceChildren();
}

export function addToPerson(name, dropped) {
  attempt(status, "Enrolling…", async () => {
    const report = await enrolFiles(name, dropped);
    await refresh();
    const lines = [...report.problems, ...report.duplicates.map((file) => `${file}: already there`), ...report.notes];
    setLines(byId("person-problems"), lines);
    if (report.pictures.length)
      toast(`Added ${counted(report.pictures.length, "picture")}.`, () => undoEnrolment([report]));
  });
}

function addPage(person, signal) {
  byId("more-crops").hidden = true;
  attempt(status, "Loading the pictures…", async () => {
    const query = { name: person.name, offset: crops.children.length, limit: PAGE };
    const pictures = await call("GET", "pictures", { query, signal });
    crops.append(...pictures.map((picture) => tile(person, picture)));
    byId("more-crops").hidden = crops.children.length >= person.images;
  });
}

function tile({ name, images }, picture) {
  const { source, learned, portrait, crop } = picture;
  const onremove = () => (images === 1 ? forget(name) : remove(name, picture));
  return element(
    "li",
    {},
    element("img", { src: portrait ?? crop, alt: `The face in ${source}` }),
    element("small", { title: source, dir: "auto" }, learned ? `learned: ${source}` : source),
    element("button", { className: "remove", ariaLabel: `Remove ${source}`, onclick: onremove }, "×"),
    element("button", { className: "link", ariaLabel: `Move ${source}`, onclick: () => move(name, picture) }, "Move…"),
  );
}

/** A question's text, which follows the person, and lapses when they are gone. */
const about = (name, text) => () => personNamed(name) && text(personNamed(name));

async function move(name, { id, source }) {
  const text = about(name, () => "The picture moves to that person, who may be new.");
  const to = await ask({ title: `Who is in ${source}?`, text, action: "Move", field: {} });
  if (to) attempt(status, "Moving…", () => movePicture(name, id, to));
}

async function remove(name, { id, source }) {
  const text = about(name, () => `It is erased ${FOR_GOOD}`);
  if (await ask({ title: `Remove ${source}?`, text, action: "Remove", danger: true })) erase("pictures", { name, id });
}

async function forget(name) {
  const text = about(name, ({ images }) => `The name and ${counted(images, "picture")} are erased ${FOR_GOOD}`);
  if (await ask({ title: `Forget ${name}?`, text, action: "Forget", danger: true })) erase("people", { name });
}

function erase(route, query) {
  attempt(status, "Erasing…", async () => {
    const { forgotten } = await change("DELETE", route, { query });
    toast(`Erased ${counted(forgotten, "picture")}.`);
  });
}

async function rename(name) {
  const typed = await ask({ title: "New name", text: about(name, () => ""), action: "Rename", field: { value: name } });
  if (!typed) return;
  const send = async (merge) => {
    const renamed = await change("PATCH", "people", { query: { name }, json: { new_name: typed, merge } });
    go("people", renamed.name, { replace: true });
  };
  attempt(status, "Renaming…", () =>
    send(false).catch(async (error) => {
      if (error.status !== 409) throw error;
      const text = about(
        name,
        () => `If they are one person, the pictures of ${name} can join theirs. This cannot be undone.`,
      );
      if (await ask({ title: `${typed} is already enrolled`, text, action: "Merge", danger: true })) await send(true);
    }),
  );
}
