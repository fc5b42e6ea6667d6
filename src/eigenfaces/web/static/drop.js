// Files that are dropped anywhere on the page, pasted or chosen.

import { toast } from "./dom.js";

/** Calls `receive` with a list of {file, folders}: the dropped folders that each lay in, outermost first. */
export function onFiles(receive) {
  const deliver = (files) => files.length && receive(files);
  const loose = (files) => [...files].map((file) => ({ file, folders: [] }));
  const showDragging = (isDragging) => document.body.classList.toggle("is-dragging", isDragging);

  for (const input of document.querySelectorAll("input[type=file]")) {
    input.onchange = () => {
      deliver(loose(input.files));
      input.value = ""; // so that the same file can be chosen again
    };
  }
  addEventListener("paste", (event) => deliver(loose(event.clipboardData.files)));
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    showDragging(true);
  });
  addEventListener("dragleave", () => showDragging(false));
  addEventListener("drop", async (event) => {
    showDragging(false);
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    // The items are readable only until the first `await`.
    const found = [...event.dataTransfer.items]
      .filter((item) => item.kind === "file")
      .map((item) => {
        const entry = item.webkitGetAsEntry();
        return entry?.isDirectory ? walk(entry, []) : loose([item.getAsFile()]);
      });
    try {
      const files = (await Promise.all(found)).flat();
      if (files.length) receive(files);
      else toast("That folder holds no files.");
    } catch (error) {
      toast(`That folder cannot be read: ${error.message}`);
    }
  });
}

async function walk(entry, folders) {
  if (entry.isFile) return [{ file: await new Promise(entry.file.bind(entry)), folders }];
  // Archives and file servers keep thumbnails in these.
  if (/^(\.|__MACOSX$|@eaDir$)/.test(entry.name)) return [];
  const reader = entry.createReader();
  const inside = [];
  for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; ) inside.push(...some);
  inside.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  return (await Promise.all(inside.map((each) => walk(each, [...folders, entry.name])))).flat();
}
