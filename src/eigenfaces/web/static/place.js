// Where the user is: a view, and perhaps one thing in it, such as a person.
//
// The address holds only a random key for that thing, so that no name stays in the browser's history.

const keys = new Map();
const details = new Map();

export function here() {
  const [view, key] = location.hash.slice(1).split("/");
  return { view, detail: details.get(key) };
}

export function addressOf(view, detail) {
  if (detail === undefined) return `#${view}`;
  const text = JSON.stringify(detail);
  if (!keys.has(text)) {
    keys.set(text, Math.random().toString(36).slice(2, 10));
    details.set(keys.get(text), detail);
  }
  return `#${view}/${keys.get(text)}`;
}

/** With `replace`, Back does not return to the present place. */
export function go(view, detail, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", addressOf(view, detail));
  dispatchEvent(new HashChangeEvent("hashchange"));
}
