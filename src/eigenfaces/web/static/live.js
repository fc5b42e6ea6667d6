// The view that names the faces before the camera.

import { call, release } from "./api.js";
import { clearBoxes, drawBoxes, rollCall } from "./boxes.js";
import { Camera } from "./camera.js";
import { attempt, byId, pause, setStatus, turns } from "./dom.js";

const FRAME_SECONDS = 0.1;
const RETRY_SECONDS = 1;
const STALE_SECONDS = 1.5; // older names may no longer fit the picture
const GIVE_UP_SECONDS = 10; // a frame that was lost on the way must not stop the next
const LATE = "The service is not keeping up, so no names are shown.";

const stage = byId("live-camera");
const status = byId("live-status");
const nextTurn = turns();
const camera = new Camera(stage, () => {
  byId("live-off").hidden = camera.isOn;
  byId("live-toggle").textContent = camera.isOn ? "Stop the camera" : "Start the camera";
  clear();
  show();
});

export function show() {
  if (camera.isOn) watch(nextTurn());
}

export function clear() {
  nextTurn();
  clearBoxes(stage);
  setStatus(status);
  byId("live-reason").replaceChildren();
}

export function leave() {
  camera.stop();
}

/** One frame at a time, so a slow service gets fewer frames and never a backlog. */
async function watch(signal) {
  let route = null;
  setStatus(status, "Waiting for the service…", "busy");
  // The first frame is slow, as it loads the networks, and until it is answered no name can be stale.
  for (let isFirst = true; !signal.aborted; isFirst = false) {
    const interval = pause(FRAME_SECONDS);
    const warning = setTimeout(() => signal.aborted || isFirst || warn(LATE), 1000 * STALE_SECONDS);
    try {
      route ??= `cameras/${(await call("POST", "cameras")).id}`;
      const sent = performance.now();
      const image = await camera.frame("camera.jpg");
      const patience = AbortSignal.any([signal, AbortSignal.timeout(1000 * GIVE_UP_SECONDS)]);
      const faces = await call("POST", route, { form: { image, seconds: sent / 1000 }, signal: patience });
      if (performance.now() - sent < 1000 * STALE_SECONDS) draw(faces);
    } catch (error) {
      if (error.status === 404) route = null;
      if (!signal.aborted) warn(error.name === "TimeoutError" ? LATE : error.message);
    }
    clearTimeout(warning);
    await (status.classList.contains("error") ? pause(RETRY_SECONDS) : interval);
  }
  if (route) release(route);
}

function draw(faces) {
  drawBoxes(stage, faces, camera.size);
  setStatus(status, rollCall(faces));
  byId("live-reason").textContent = faces.find(({ reason }) => reason)?.reason ?? "";
}

function warn(message) {
  clearBoxes(stage);
  setStatus(status, message, "error");
  byId("live-reason").replaceChildren();
}

byId("live-toggle").onclick = () =>
  camera.isOn ? camera.stop() : attempt(status, "Starting the camera…", () => camera.start());
