// The evidence behind an answer.

import { element } from "./dom.js";

// Three decimals for cosines, and none for distances between pixels.
const number = (score) => score.toFixed(Math.abs(score) < 10 ? 3 : 0);

/** The elements that show one reply of `explain`. */
export function why(explanation) {
  const figures = explanation.panels.map(({ title, note, picture }) =>
    element("figure", { title: note }, element("img", { src: picture, alt: note }), element("figcaption", {}, title)),
  );
  const key = ["Blue regions speak for ", element("bdi", {}, explanation.subject), " and orange ones against. "];
  return [
    element("div", { className: "evidence" }, ...figures),
    element("ul", { ariaLabel: "The nearest people" }, ...scores(explanation)),
    element("small", {}, explanation.reason),
    element("small", {}, ...key, `${explanation.score_meaning} A name needs a score past the line.`),
  ];
}

function scores({ neighbours, name: winner }) {
  const values = neighbours.flatMap(({ score, threshold }) => [score, threshold ?? score]);
  const low = Math.min(...values);
  const span = Math.max(...values) - low || 1;
  const place = (value) => `${8 + (84 * (value - low)) / span}%`;
  return neighbours.map(({ name, score, threshold, seen }) => {
    const ariaLabel = threshold === null ? "no score would do" : `threshold ${number(threshold)}`;
    const bar = element("div", { className: "bar", role: "img", ariaLabel });
    bar.dataset.outcome = name === winner ? "known" : "";
    bar.style.setProperty("--score", place(score));
    bar.style.setProperty("--threshold", threshold === null ? "100%" : place(threshold));
    return element(
      "li",
      { className: "neighbour" },
      element("img", { src: seen, alt: "" }),
      element("bdi", { title: name }, name),
      bar,
      element("small", {}, number(score)),
    );
  });
}
