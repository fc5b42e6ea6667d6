// The view that names the faces before the camera.

import { call } from "./api.js";
import { clearBoxes, drawBoxes, rollCall } from "./boxes.js";
import { Camera } from "./camera.js";
import { attempt, byId, pause, setStatus, turns } from "./dom.js";
import { steady } from "./steady.js";

const FRAME_SECONDS = 0.1;
const RETRY_SECONDS = 1;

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
}

export function leave() {
  camera.stop();
}

/** One frame at a time, so a slow service gets fewer frames and never a backlog. */
async function watch(signal) {
  let faces = [];
  while (!signal.aborted) {
    const interval = pause(FRAME_SECONDS);
    try {
      const image = await camera.frame("camera.jpg");
      faces = steady(await call("POST", "identify", { form: { image }, signal }), faces);
      drawBoxes(stage, faces, camera.size);
      setStatus(status, rollCall(faces));
    } catch (error) {
      if (signal.aborted) return;
      faces = [];
      clearBoxes(stage);
      setStatus(status, error.message, "error");
      await pause(RETRY_SECONDS);
    }
    await interval;
  }
}

byId("live-toggle").onclick = () =>
  camera.isOn ? camera.stop() : attempt(status, "Starting the camera…", () => camera.start());
