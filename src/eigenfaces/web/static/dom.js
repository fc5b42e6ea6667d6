// Building elements and showing progress. Text only ever becomes text nodes, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const setLines = (list, lines) => list.replaceChildren(...lines.map((line) => element("li", {}, line)));

export const counted = (count, noun, plural = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

/** `kind` is "busy", "error" or nothing. */
export function setStatus(line, text = "", kind = "") {
  line.classList.toggle("busy", kind === "busy");
  line.classList.toggle("error", kind === "error");
  if (line.textContent !== text) line.textContent = text;
}

/** Show `text` in a status line while `work` runs, and then its error, if any. */
export async function attempt(line, text, work) {
  setStatus(line, text, "busy");
  try {
    await work();
    if (line.classList.contains("busy")) setStatus(line);
  } catch (error) {
    if (error.name !== "AbortError") setStatus(line, error.message, "error");
  }
}

/** Returns a function that aborts the work before it and gives the signal for the next. */
export function turns() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

/** A link with a picture, a title and a line below it, for a list of class "cards". */
export function card(href, src, title, note) {
  const parts = [element("img", { alt: "", src }), element("bdi", {}, title), element("small", { dir: "auto" }, note)];
  return element("li", {}, element("a", { href }, ...parts));
}

export const NO_PICTURE = "static/file.svg";

/** Replace a list's items, and keep the keyboard's place among their controls. */
export function refill(list, items) {
  const controls = () => [...list.querySelectorAll("a, button, input")];
  const place = controls().indexOf(document.activeElement);
  list.replaceChildren(...items);
  controls()[place]?.focus({ preventScroll: true });
}
