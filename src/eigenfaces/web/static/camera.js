// The browser's camera, shown in a stage.

const CAUSES = {
  NotAllowedError: "The browser was not allowed to use the camera. Allow it in the site's settings.",
  NotFoundError: "No camera was found.",
  NotReadableError: "The camera is in use by another program.",
};

export class Camera {
  #stage;
  #video;
  #starts = 0;
  #onchange;

  /** `onchange` is called when the camera starts, stops or is unplugged. */
  constructor(stage, onchange) {
    this.#stage = stage;
    this.#video = stage.querySelector("video");
    this.#onchange = onchange;
  }

  get isOn() {
    return !this.#stage.hidden;
  }

  get size() {
    return [this.#video.videoWidth, this.#video.videoHeight];
  }

  async start() {
    if (!navigator.mediaDevices) throw new Error("Browsers offer the camera only at localhost or over HTTPS.");
    const start = ++this.#starts;
    const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user" } }).catch((error) => {
      throw new Error(CAUSES[error.name] ?? `The camera did not start: ${error.message}`);
    });
    // The user may have left while the browser asked for permission.
    if (start !== this.#starts) return release(stream);
    release(this.#video.srcObject);
    stream.getVideoTracks()[0].onended = () => this.stop();
    this.#video.srcObject = stream;
    await this.#video.play();
    this.#stage.style.setProperty("--aspect", this.size[0] / this.size[1]);
    this.#stage.hidden = false;
    this.#onchange();
  }

  stop() {
    this.#starts++;
    release(this.#video.srcObject);
    this.#video.srcObject = null;
    this.#stage.hidden = true;
    this.#onchange();
  }

  /** The present frame as a JPEG file, not mirrored. */
  async frame(name) {
    const canvas = new OffscreenCanvas(...this.size);
    canvas.getContext("2d").drawImage(this.#video, 0, 0);
    return new File([await canvas.convertToBlob({ type: "image/jpeg", quality: 0.92 })], name);
  }
}

function release(stream) {
  stream?.getTracks().forEach((track) => track.stop());
}
