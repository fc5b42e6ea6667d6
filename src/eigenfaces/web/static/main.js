// Switching views, and keeping them true to the gallery.
//
// A view has `show(detail)` and `clear()`. It may have `leave()`, and `receive(files)`, which gives false to
// pass the files on. A change to the gallery clears the view, so a forgotten person stays nowhere in the page.

import { setToken } from "./api.js";
import { catchUp, retry } from "./batch.js";
import { ask, updateQuestion } from "./dialog.js";
import { byId, counted, pause, setStatus } from "./dom.js";
import { onFiles } from "./drop.js";
import * as enrol from "./enrol.js";
import { gallery, refresh } from "./gallery.js";
import * as identify from "./identify.js";
import * as live from "./live.js";
import { listNames } from "./names.js";
import { dropFromReport } from "./outcome.js";
import * as people from "./people.js";
import * as photos from "./photos.js";
import { here } from "./place.js";
import * as space from "./space.js";
import { toast } from "./toast.js";

const VIEWS = { identify, enrol, people, photos, live, space };
const POLL_SECONDS = 2;

const connection = byId("connection");
const unlock = byId("unlock");

let current;

function redraw() {
  VIEWS[current]?.clear();
  const { view, detail } = here();
  const name = Object.hasOwn(VIEWS, view) ? view : "identify";
  if (name !== current) VIEWS[current]?.leave?.();
  current = name;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
    byId(`${link.hash.slice(1)}-view`).hidden = !link.ariaCurrent;
  }
  if (gallery.health) VIEWS[current].show(detail);
}

gallery.onchange = (gone) => {
  document.body.classList.toggle("is-empty", !gallery.people.length);
  const { method, features } = gallery.health;
  const how = method && ` · ${method} method${[method, "pixels"].includes(features) ? "" : ` on ${features} features`}`;
  byId("summary").textContent = counted(gallery.people.length, "person", "people") + (how ?? "");
  if (gone.length) {
    toast();
    people.clearProblems();
  }
  dropFromReport(gone);
  listNames();
  updateQuestion();
  catchUp();
  if (current === "photos" && !gone.length) photos.update();
  else redraw();
};

gallery.onscan = () => current === "photos" && photos.update();

async function poll() {
  try {
    await refresh();
    if (connection.textContent) retry();
    setStatus(connection);
  } catch (error) {
    if (error.status === 401) await askForToken();
    else setStatus(connection, error.message, "error");
  }
}

async function askForToken() {
  const token = await ask({
    title: sessionStorage.getItem("token") ? "That token is wrong" : "This gallery needs its token",
    text: () => "It is the EIGENFACES_TOKEN that the service was started with.",
    action: "Open",
    field: { type: "password" },
  });
  if (token) {
    setToken(token);
  } else {
    setToken("");
    setStatus(connection, "The gallery stays closed without its token.", "error");
    unlock.hidden = false;
    await new Promise((resolve) => (unlock.onclick = resolve));
    unlock.hidden = true;
  }
  await poll();
}

onFiles((files) => {
  if (!VIEWS[current].receive || VIEWS[current].receive(files) === false) identify.receive(files);
});
addEventListener("hashchange", redraw);
redraw();
for (;;) {
  await poll();
  await pause(POLL_SECONDS);
}
