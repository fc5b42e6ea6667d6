// What the gallery holds now. Anyone may change it, from the command line too, so the page keeps asking.

import { call } from "./api.js";

/** `onchange` is given the names that have gone. `onscan` is for changes to the scanned collection alone. */
export const gallery = { health: null, people: [], onchange() {}, onscan() {} };

export const personNamed = (wanted) => gallery.people.find(({ name }) => name === wanted);

let latest = Promise.resolve();

/** Look for a change. Calls take turns, so that an older answer cannot replace a newer one. */
export function refresh() {
  latest = latest.then(look, look);
  return latest;
}

/** Make a change and show its effect. A failure of the second step is left for the next poll to report. */
export async function change(method, route, request) {
  const reply = await call(method, route, request);
  await refresh().catch(() => {});
  return reply;
}

async function look() {
  const health = await call("GET", "health");
  const before = gallery.health;
  if (health.revision === before?.revision) {
    gallery.health = health;
    if (JSON.stringify(health) !== JSON.stringify(before)) gallery.onscan();
    return;
  }
  const people = await call("GET", "people");
  const names = new Set(people.map(({ name }) => name));
  const gone = gallery.people.map(({ name }) => name).filter((name) => !names.has(name));
  Object.assign(gallery, { health, people });
  gallery.onchange(gone);
}
