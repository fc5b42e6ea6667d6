// Switching views, and keeping them true to the gallery.
//
// A view has `show()` and `clear()`, and may have `leave()` and `receive(files)`. Any change to the gallery
// clears every view, so a forgotten person stays nowhere in the page.

import { setToken } from "./api.js";
import { ask } from "./dialog.js";
import { byId, counted, element, pause, setStatus, toast } from "./dom.js";
import { onFiles } from "./drop.js";
import * as enrol from "./enrol.js";
import { gallery, refresh } from "./gallery.js";
import * as identify from "./identify.js";
import * as live from "./live.js";
import * as people from "./people.js";
import * as space from "./space.js";

const VIEWS = { identify, enrol, people, live, space };
const POLL_SECONDS = 2;

let current;

function switchView() {
  const wanted = location.hash.slice(1);
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : "identify";
  if (name === current) return;
  VIEWS[current]?.leave?.();
  VIEWS[current]?.clear();
  current = name;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
    byId(`${link.hash.slice(1)}-view`).hidden = !link.ariaCurrent;
  }
  if (gallery.health) VIEWS[current].show();
}

gallery.onchange = () => {
  document.body.classList.toggle("is-empty", !gallery.people.length);
  const { method } = gallery.health;
  byId("summary").textContent = `${counted(gallery.people.length, "person", "people")} · ${method} method`;
  byId("names").replaceChildren(...gallery.people.map(({ name }) => element("option", { value: name })));
  toast();
  VIEWS[current].clear();
  VIEWS[current].show();
};

async function poll() {
  try {
    await refresh();
    setStatus(byId("connection"));
  } catch (error) {
    if (error.status !== 401) return setStatus(byId("connection"), error.message, "error");
    const token = await ask({
      title: sessionStorage.getItem("token") ? "That token is wrong" : "This gallery needs its token",
      text: "It is the EIGENFACES_TOKEN that the service was started with.",
      action: "Open",
      field: { type: "password" },
    });
    if (token) {
      setToken(token);
      await poll();
    } else {
      setStatus(byId("connection"), "The gallery stays closed without its token.", "error");
    }
  }
}

onFiles((files) => {
  if (!VIEWS[current].receive) {
    location.hash = "identify";
    switchView();
  }
  VIEWS[current].receive(files);
});
addEventListener("hashchange", switchView);
switchView();
for (;;) {
  await poll();
  await pause(POLL_SECONDS);
}
