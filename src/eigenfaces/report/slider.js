"use strict";
// Rebuilds a face as m + Uw. Pictures arrive as base64 bytes; each eigenface has its own scale.
const panels = document.getElementById("rebuild-panels");
const slider = document.getElementById("rebuild-slider");
const data = JSON.parse(panels.dataset.space);
const decode = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
const mean = decode(data.mean);
const basis = new Int8Array(decode(data.basis).buffer);
const eigenface = (index) => basis.subarray(index * mean.length, (index + 1) * mean.length);

function paint(canvas, greyAt) {
  const image = new ImageData(canvas.width, canvas.height);
  for (let pixel = 0; pixel < mean.length; pixel++) {
    image.data.fill(greyAt(pixel), 4 * pixel, 4 * pixel + 3);
    image.data[4 * pixel + 3] = 255;
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function draw() {
  const face = data.faces[document.querySelector("[name=face]:checked").value];
  const count = data.stops[slider.value];
  const original = decode(face.pixels);
  const rebuilt = Float32Array.from(mean);
  for (let index = 0; index < count; index++) {
    const pixels = eigenface(index);
    const weight = face.weights[index] * data.scales[index];
    for (let pixel = 0; pixel < pixels.length; pixel++) rebuilt[pixel] += weight * pixels[pixel];
  }
  const [first, second, third, fourth] = panels.querySelectorAll("canvas");
  const last = count ? eigenface(count - 1) : null;
  paint(first, (pixel) => original[pixel]);
  paint(second, (pixel) => rebuilt[pixel]);
  paint(third, (pixel) => 128 + original[pixel] - rebuilt[pixel]);
  paint(fourth, (pixel) => 128 + (last ? last[pixel] : 0));
  const used = count ? `The mean and ${count} eigenface${count > 1 ? "s" : ""}` : "The mean alone";
  const text = `${used}: off by ${face.errors[count].toFixed(1)} grey levels a pixel (RMS).`;
  const weight = count ? ` The last one's weight is ${Math.round(face.weights[count - 1])}.` : "";
  document.getElementById("rebuild-label").textContent = text + weight.replace("-", "−");
  slider.setAttribute("aria-valuetext", text);
}

document.getElementById("rebuild").addEventListener("input", draw);
addEventListener("pageshow", draw); // by then the browser has restored the controls of a reloaded page
