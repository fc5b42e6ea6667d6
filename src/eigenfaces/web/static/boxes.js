// Boxes and names over a picture or the camera.

import { element } from "./dom.js";

const WORDS = { unknown: "Unknown", not_a_face: "Not a face" };

export const label = (match) => match.name ?? (match.box ? WORDS[match.outcome] : "No face found");

/** Who is there, in a few words. */
export function rollCall(matches) {
  const names = matches.flatMap(({ name }) => name ?? []).sort();
  const unknown = matches.filter(({ outcome }) => outcome === "unknown").length;
  return [...names, ...(unknown ? [`${unknown} unknown`] : [])].join(", ") || "No face";
}

/** Boxes are in the pixels of `size`. With `onpick` they are buttons, which it is told the index of. */
export function drawBoxes(stage, matches, [width, height], onpick) {
  const isMirrored = stage.classList.contains("mirrored");
  const boxes = matches
    .filter((match) => match.box)
    .map((match, index) => {
      const [x, y, across, down] = match.box;
      const left = (isMirrored ? width - x - across : x) / width;
      const box = element(
        onpick ? "button" : "div",
        { className: y + down > 0.94 * height ? "box low" : "box", onclick: onpick && (() => onpick(index)) },
        element("span", { dir: "auto" }, label(match)),
      );
      box.dataset.outcome = match.outcome;
      // The nearer an edge, the more its label leans inwards, so that it stays in the picture.
      box.style.setProperty("--lean", `${100 * (left + across / width / 2)}%`);
      Object.assign(box.style, {
        left: `${100 * left}%`,
        top: `${(100 * y) / height}%`,
        width: `${(100 * across) / width}%`,
        height: `${(100 * down) / height}%`,
      });
      return box;
    });
  stage.querySelector(".boxes").replaceChildren(...boxes);
}

export const clearBoxes = (stage) => stage.querySelector(".boxes").replaceChildren();
