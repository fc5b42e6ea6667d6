// The evidence behind an answer.

import { element } from "./dom.js";

const CAPTIONS = { crop: "The face", reconstruction: "Rebuilt", residual: "Left over", regions: "Regions" };
// Three decimals for cosines, and none for distances between pixels.
const number = (score) => score.toFixed(Math.abs(score) < 10 ? 3 : 0);

/** The elements that show one reply of `explain`. */
export function why(explanation) {
  if (!explanation.neighbours.length) return [];
  const figures = Object.entries(CAPTIONS).map(([kind, caption]) =>
    element(
      "figure",
      {},
      element("img", { src: explanation.pictures[kind], alt: "" }),
      element("figcaption", {}, caption),
    ),
  );
  const key = ["Blue regions speak for ", element("bdi", {}, explanation.subject), " and orange ones against. "];
  return [
    element("div", { className: "evidence" }, ...figures),
    element("ul", { ariaLabel: "The nearest people" }, ...scores(explanation)),
    element("small", {}, ...key, "A name needs a score past the line."),
  ];
}

function scores({ neighbours, name: winner }) {
  const values = neighbours.flatMap(({ score, threshold }) => [score, threshold]);
  const low = Math.min(...values);
  const span = Math.max(...values) - low || 1;
  const place = (value) => `${8 + (84 * (value - low)) / span}%`;
  return neighbours.map(({ name, score, threshold, crop }) => {
    const bar = element("div", { className: "bar", role: "img", ariaLabel: `threshold ${number(threshold)}` });
    bar.dataset.outcome = name === winner ? "known" : "";
    bar.style.setProperty("--score", place(score));
    bar.style.setProperty("--threshold", place(threshold));
    return element(
      "li",
      { className: "neighbour" },
      element("img", { src: crop, alt: "" }),
      element("bdi", { title: name }, name),
      bar,
      element("small", {}, number(score)),
    );
  });
}
