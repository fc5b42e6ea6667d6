// One person's pictures, and renaming or forgetting them.

import { call } from "./api.js";
import { ask } from "./dialog.js";
import { attempt, byId, counted, element, toast } from "./dom.js";
import { change, refresh } from "./gallery.js";

const PAGE = 120;

const status = byId("people-status");
const crops = byId("crops");

export const opened = { name: null };

export function showPerson(person, signal) {
  byId("person").hidden = false;
  byId("person-name").textContent = person.name;
  if (!document.querySelector("dialog").open) byId("person-name").focus();
  byId("rename").onclick = () => rename(person);
  byId("forget").onclick = () => forget(person);
  byId("more-crops").onclick = () => addPage(person, signal);
  addPage(person, signal);
}

export function clearPerson() {
  byId("person").hidden = true;
  byId("person-name").replaceChildren();
  crops.replaceChildren();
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

function tile(person, { id, source, learned, crop }) {
  const onclick = async () => {
    if (person.images === 1) return forget(person);
    const text = "It is erased from the gallery and its model. This cannot be undone.";
    if (await ask({ title: `Remove ${source}?`, text, action: "Remove", danger: true })) {
      erase("pictures", { name: person.name, id });
    }
  };
  return element(
    "li",
    {},
    element("img", { src: crop, alt: `The crop of ${source}` }),
    element("small", { title: source, dir: "auto" }, learned ? `learned: ${source}` : source),
    element("button", { ariaLabel: `Remove ${source}`, onclick }, "×"),
  );
}

async function forget({ name, images }) {
  const text = `The name and ${counted(images, "picture")} are erased from the gallery and its model. This cannot be undone.`;
  if (await ask({ title: `Forget ${name}?`, text, action: "Forget", danger: true })) erase("people", { name });
}

function erase(route, query) {
  attempt(status, "Erasing…", async () => {
    const { forgotten } = await change("DELETE", route, { query });
    toast(`Erased ${counted(forgotten, "picture")}.`);
  });
}

async function rename({ name }) {
  const typed = await ask({ title: "New name", action: "Rename", field: { value: name } });
  if (!typed) return;
  const send = async (merge) => {
    const renamed = await call("PATCH", "people", { query: { name }, json: { new_name: typed, merge } });
    opened.name = renamed.name;
    await refresh();
  };
  attempt(status, "Renaming…", () =>
    send(false).catch(async (error) => {
      if (error.status !== 409) throw error;
      const text = `If they are one person, the pictures of ${name} can join theirs. This cannot be undone.`;
      if (await ask({ title: `${typed} is already enrolled`, text, action: "Merge", danger: true })) await send(true);
    }),
  );
}
