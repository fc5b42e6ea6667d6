// The pictures that wait to be enrolled.

import { folderNames } from "./batches.js";
import { byId, counted, element } from "./dom.js";

const SHOWN = 12;

export const tray = { pictures: [], isLocked: false };

let addresses = [];

export function setTray(pictures) {
  tray.pictures = pictures;
  const people = new Set(folderNames(pictures)?.filter(Boolean));
  const files = counted(pictures.length, "file");
  byId("tray-title").textContent = !pictures.length
    ? "No pictures chosen"
    : `${files}${people.size ? ` of ${counted(people.size, "person", "people")}, named by their folders` : ""}`;
  byId("enrol-name").placeholder = people.size ? "Leave empty, unless they are all one person" : "";
  byId("enrol-name").required = !people.size;
  byId("enrol-submit").disabled = byId("enrol-clear").disabled = !pictures.length || tray.isLocked;
  addresses.forEach(URL.revokeObjectURL);
  addresses = pictures.slice(0, SHOWN).map(({ file }) => URL.createObjectURL(file));
  const rest = pictures.length > SHOWN ? [element("li", {}, element("small", {}, `and ${pictures.length - SHOWN} more`))] : [];
  byId("tray").replaceChildren(...addresses.map(thumbnail), ...rest);
}

function thumbnail(src, at) {
  const picture = tray.pictures[at];
  const { name } = picture.file;
  const onclick = () => {
    setTray(tray.pictures.filter((other) => other !== picture));
    byId("enrol-name").focus();
  };
  // The service reads formats that the browser cannot show.
  const onerror = ({ target }) => Object.assign(target, { onerror: null, src: "static/file.svg" });
  return element(
    "li",
    {},
    element("img", { src, alt: "", decoding: "async", onerror }),
    element("small", { dir: "auto" }, name),
    element("button", { type: "button", ariaLabel: `Leave out ${name}`, hidden: tray.isLocked, onclick }, "×"),
  );
}
