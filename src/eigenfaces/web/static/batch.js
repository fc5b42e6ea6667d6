// The photos that were dropped on Identify. Each is sent once: the service keeps its faces for as long as
// the page asks for them, and judges them again after a change to the gallery.

import { call, release } from "./api.js";
import { gallery } from "./gallery.js";

const AT_ONCE = 4;
const RENEW_SECONDS = 60;

/** A photo is {file, path, number}. It gains `size`, `thumbnail` and `matches`, or else an `error`. */
export const batch = { photos: [], onchange() {} };

let session = null;

/** Null while the photo waits, or its matches are older than the gallery. */
export const matchesOf = (photo) => (session?.revision === gallery.health.revision && photo.matches) || null;

export const canRetry = ({ error }) => Boolean(error) && !(error.status >= 413 && error.status < 500);

export const attendance = () => call("GET", `${session.route}/attendance`);

export const explain = (photo, face, signal) => call("GET", `${session.route}/${photo.number}/${face}`, { signal });

export function setPhotos(files) {
  close();
  batch.photos = files.map((file, number) => ({ ...file, number }));
  session = { photos: batch.photos, route: null, revision: null, isWorking: false };
  catchUp();
}

export function retry() {
  for (const photo of batch.photos.filter(canRetry)) photo.error = null;
  if (session) session.revision = null;
  catchUp();
}

/** Work until every photo has an error, or an answer from the gallery as it is now. */
export async function catchUp() {
  const own = session;
  if (!own?.photos.length || own.isWorking || !gallery.health) return;
  own.isWorking = true;
  while (own === session) {
    batch.onchange();
    const waiting = own.photos.filter(({ matches, error }) => !matches && !error).slice(0, AT_ONCE);
    if (own.revision !== gallery.health.revision) await rematch(own);
    else if (!waiting.length) break;
    else await Promise.all(waiting.map((photo) => send(own, photo)));
  }
  own.isWorking = false;
  if (own !== session && own.route) release(own.route);
}

/** Photos whose faces the service no longer holds go back to waiting. */
async function rematch(own) {
  const { revision } = gallery.health;
  try {
    const held = await heldMatches(own);
    for (const photo of own.photos) photo.matches = held[photo.number];
  } catch (error) {
    for (const photo of own.photos) Object.assign(photo, { matches: null, error: photo.error ?? error });
  }
  own.revision = revision;
}

async function heldMatches(own) {
  try {
    if (own.route) return await call("GET", own.route);
  } catch (error) {
    if (error.status !== 404) throw error;
  }
  own.route = `batches/${(await call("POST", "batches")).id}`;
  return {};
}

async function send(own, photo) {
  try {
    Object.assign(photo, await call("PUT", `${own.route}/${photo.number}`, { form: { image: photo.file } }));
  } catch (error) {
    photo.error = error;
  }
}

function close() {
  if (session?.route) release(session.route);
}

/** Ask the service to go on keeping the faces. If they have expired, as under a sleeping laptop, send again. */
function renew() {
  if (session?.route) call("GET", session.route).catch(({ status }) => status === 404 && retry());
}

setInterval(renew, 1000 * RENEW_SECONDS);
addEventListener("pagehide", close);
