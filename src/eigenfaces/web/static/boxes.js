// Boxes and names over a picture or the camera.

import { element } from "./dom.js";

const WORDS = { unknown: "Unknown", not_a_face: "Not a face" };
const CROWD = 6; // among more faces than this, only names get a label
const REACH = 16; // how many pixels beside a box a click may land

export const label = (match) => match.name ?? (match.box ? WORDS[match.outcome] : "No face found");

/** Who is there, in a few words. */
export function rollCall(matches) {
  const names = matches.flatMap(({ name }) => name ?? []).sort();
  const unknown = matches.filter(({ outcome }) => outcome === "unknown").length;
  return [...names, ...(unknown ? [`${unknown} unknown`] : [])].join(", ") || "No face";
}

/** Boxes are in the pixels of `size`, and are elements of kind `tag`. */
export function drawBoxes(stage, matches, [width, height], tag = "div") {
  const isMirrored = stage.classList.contains("mirrored");
  const boxes = matches
    .filter((match) => match.box)
    .map((match) => {
      const [x, y, across, down] = match.box;
      const left = (isMirrored ? width - x - across : x) / width;
      const box = element(tag, { className: "box" }, element("span", { dir: "auto" }, label(match)));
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
  placeLabels(stage);
  resizing.observe(stage);
}

export const clearBoxes = (stage) => stage.querySelector(".boxes").replaceChildren();

/** Of the boxes at a point of the window, the one whose centre is nearest. */
export function nearestBox(stage, x, y) {
  const point = new DOMRect(x - REACH, y - REACH, 2 * REACH, 2 * REACH);
  const distance = (box) => {
    const { left, top, width, height } = edges(box);
    return Math.hypot(left + width / 2 - x, top + height / 2 - y);
  };
  const near = [...stage.querySelectorAll(".box")].filter((box) => overlap(edges(box), point));
  return near.sort((a, b) => distance(a) - distance(b))[0];
}

/** Put each label where it covers no other face or label. One that fits nowhere shows only when pointed at. */
function placeLabels(stage) {
  const boxes = [...stage.querySelectorAll(".box")];
  const taken = new Map(boxes.map((box) => [box, edges(box)]));
  const { top, bottom } = edges(stage);
  for (const box of boxes) {
    const fits = (side) => {
      box.dataset.side = side;
      const own = edges(box.firstChild);
      const isCrammed = side === "inside" && 3 * own.height > taken.get(box).height;
      const isBlocked = [...taken].some(([other, place]) => other !== box && overlap(own, place));
      return own.top >= top && own.bottom <= bottom && !isCrammed && !isBlocked;
    };
    const isWanted = boxes.length <= CROWD || box.dataset.outcome === "known";
    if (isWanted && ["below", "above", "inside"].some(fits)) taken.set(box.firstChild, edges(box.firstChild));
    else box.dataset.side = "nowhere";
  }
}

const resizing = new ResizeObserver((entries) => entries.forEach(({ target }) => placeLabels(target)));
const edges = (part) => part.getBoundingClientRect();
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
