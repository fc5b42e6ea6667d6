// The view that lists everybody.

import { call } from "./api.js";
import { byId, counted, element, setStatus, turns } from "./dom.js";
import { gallery } from "./gallery.js";
import { clearPerson, opened, showPerson } from "./person.js";

const PAGE = 42;

const status = byId("people-status");
const cards = byId("cards");
const nextTurn = turns();

export function show() {
  const person = gallery.people.find(({ name }) => name === opened.name);
  const wasOpen = opened.name !== null;
  byId("everybody").hidden = Boolean(person);
  if (person) return showPerson(person, nextTurn());
  opened.name = null;
  if (wasOpen) byId("people-title").focus();
  const wanted = folded(byId("search").value.trim());
  const found = gallery.people.filter(({ name }) => folded(name).includes(wanted));
  if (gallery.people.length && !found.length) setStatus(status, "Nobody has a name like that.");
  addPage(found, nextTurn());
}

export function clear() {
  nextTurn();
  setStatus(status);
  cards.replaceChildren();
  byId("more-people").onclick = null;
  clearPerson();
}

export function leave() {
  opened.name = null;
  byId("search").value = "";
}

const folded = (text) => text.normalize("NFD").replace(/\p{Diacritic}/gu, "").toLowerCase();

function redraw() {
  clear();
  show();
}

function addPage(found, signal) {
  const page = found.slice(cards.children.length, cards.children.length + PAGE);
  cards.append(...page.map((person) => card(person, signal)));
  byId("more-people").hidden = cards.children.length === found.length;
  byId("more-people").onclick = () => addPage(found, signal);
}

function card({ name, images }, signal) {
  const portrait = element("img", { alt: "", src: "static/file.svg" });
  // The card works without its portrait, and the page reports a lost connection by itself.
  call("GET", "pictures", { query: { name, limit: 1 }, signal }).then(
    ([first]) => (portrait.src = first.crop),
    () => {},
  );
  const onclick = () => {
    opened.name = name;
    redraw();
  };
  const parts = [portrait, element("bdi", {}, name), element("small", {}, counted(images, "picture"))];
  return element("li", {}, element("button", { onclick, title: name }, ...parts));
}

byId("search").oninput = redraw;
byId("back").onclick = () => {
  opened.name = null;
  redraw();
  byId("people-title").focus();
};
