// The pictures that wait to be enrolled.

import { folderNames } from "./batches.js";
import { byId, counted, element } from "./dom.js";

const SHOWN = 12;

export const tray = { pictures: [], isLocked: false };

let addresses = [];

export function setTray(pictures) {
  tray.pictures = pictures;
  describe();
  byId("enrol-submit").disabled = byId("enrol-clear").disabled = !pictures.length || tray.isLocked;
  addresses.forEach(URL.revokeObjectURL);
  addresses = pictures.slice(0, SHOWN).map(({ file }) => URL.createObjectURL(file));
  const rest = pictures.length > SHOWN ? [element("li", {}, element("small", {}, `and ${pictures.length - SHOWN} more`))] : [];
  byId("tray").replaceChildren(...addresses.map(thumbnail), ...rest);
}

/** Say whose pictures they will be. A typed name outranks the folders' names. */
function describe() {
  const input = byId("enrol-name");
  const people = [...new Set(folderNames(tray.pictures)?.filter(Boolean))];
  const listed = `${people.slice(0, 3).join(", ")}${people.length > 3 ? ", …" : ""}`;
  const whose = input.value.trim() ? "one person" : `${counted(people.length, "person", "people")}: ${listed}`;
  byId("tray-title").textContent = tray.pictures.length
    ? `${counted(tray.pictures.length, "file")}${people.length ? ` of ${whose}` : ""}`
    : "No pictures chosen";
  input.placeholder = people.length ? "Leave empty to use the folders' names" : "";
  input.required = !people.length;
}

byId("enrol-name").oninput = describe;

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
