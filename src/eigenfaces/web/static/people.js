// The view that lists everybody.

import { call } from "./api.js";
import { byId, card, counted, NO_PICTURE, setStatus, turns } from "./dom.js";
import { gallery, personNamed } from "./gallery.js";
import { folded } from "./names.js";
import { addToPerson, clearPerson, showPerson } from "./person.js";
import { addressOf } from "./place.js";

const PAGE = 42;

const status = byId("people-status");
const cards = byId("cards");
const nextTurn = turns();

let opened = null;

export function show(name) {
  const before = opened;
  opened = personNamed(name)?.name ?? null;
  byId("everybody").hidden = opened !== null;
  if (opened !== before) clearProblems();
  if (opened !== null) return showPerson(personNamed(name), nextTurn());
  const wanted = folded(byId("search").value.trim());
  const found = gallery.people.filter(({ name }) => folded(name).includes(wanted));
  if (gallery.people.length && !found.length) setStatus(status, "Nobody has a name like that.");
  addPage(found, nextTurn());
  if (before === null) return;
  (cards.children[found.findIndex(({ name }) => name === before)]?.firstChild ?? byId("people-title")).focus();
}

export function clear() {
  nextTurn();
  setStatus(status);
  cards.replaceChildren();
  byId("more-people").onclick = null;
  clearPerson();
}

export function leave() {
  opened = null;
  byId("search").value = "";
  clearProblems();
}

export const clearProblems = () => byId("person-problems").replaceChildren();

export const receive = (files) => opened !== null && addToPerson(opened, files);

function addPage(found, signal) {
  const page = found.slice(cards.children.length, cards.children.length + PAGE);
  cards.append(...page.map((person) => personCard(person, signal)));
  byId("more-people").hidden = cards.children.length === found.length;
  byId("more-people").onclick = () => addPage(found, signal);
}

function personCard({ name, images }, signal) {
  const made = card(addressOf("people", name), NO_PICTURE, name, counted(images, "picture"));
  // The card works without its portrait, and the page reports a lost connection by itself.
  call("GET", "pictures", { query: { name, limit: 1 }, signal }).then(
    ([first]) => (made.querySelector("img").src = first.portrait ?? first.crop),
    () => {},
  );
  return made;
}

byId("search").oninput = () => {
  clear();
  show();
};
