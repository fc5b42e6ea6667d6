// Names: reading them from paths, and helping to type one in every field that has the list "names".

import { call } from "./api.js";
import { byId, element } from "./dom.js";
import { gallery, personNamed } from "./gallery.js";

export const folded = (text) =>
  text
    .normalize("NFD")
    .replace(/\p{Diacritic}/gu, "")
    .toLowerCase();

/** The service's {name, problem, skipped} for each {path}. */
export function namesFor(files, rule) {
  const paths = new File([JSON.stringify(files.map(({ path }) => path))], "paths.json");
  return call("POST", "names", { form: { paths, names_from: rule || [] } });
}

export function listNames() {
  byId("names").replaceChildren(...gallery.people.map(({ name }) => element("option", { value: name })));
  document.querySelectorAll("input[list=names]").forEach(pointOutTwin);
}

/** Fill the ".twin" line after a field, if its name differs from somebody's only by case or accents. */
export function pointOutTwin(input) {
  const typed = input.value.trim();
  const twin = !personNamed(typed) && gallery.people.find(({ name }) => folded(name) === folded(typed));
  const onclick = () => {
    input.value = twin.name;
    input.focus();
    input.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const hint = twin && [
    `“${twin.name}” is already enrolled, and “${typed}” would be another person. `,
    element("button", { type: "button", className: "link", onclick }, `Use “${twin.name}”`),
  ];
  input
    .closest(".naming")
    .querySelector(".twin")
    .replaceChildren(...(hint || []));
}

addEventListener("input", ({ target }) => target.list && pointOutTwin(target));
addEventListener("reset", ({ target }) => target.querySelector(".twin")?.replaceChildren());
