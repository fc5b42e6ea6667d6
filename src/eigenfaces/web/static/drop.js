// Files that are dropped anywhere on the page, pasted or chosen.

import { toast } from "./toast.js";

const inOrder = new Intl.Collator(undefined, { numeric: true }).compare;

/** Calls `receive` with a list of {file, path}. A path starts with the folder that was dropped, if any. */
export function onFiles(receive) {
  const deliver = (files) => files.length && receive(files);
  const listed = (files) => [...files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));
  const showDragging = (isDragging) => document.body.classList.toggle("is-dragging", isDragging);

  for (const input of document.querySelectorAll("input[type=file]")) {
    input.onchange = () => {
      const files = listed(input.files);
      deliver(input.webkitdirectory ? files.sort((a, b) => inOrder(a.path, b.path)) : files);
      input.value = ""; // so that the same file can be chosen again
    };
  }
  addEventListener("paste", (event) => deliver(listed(event.clipboardData.files)));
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
        return entry?.isDirectory ? walk(entry) : listed([item.getAsFile()]);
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

async function walk(entry) {
  if (entry.isFile) return [{ file: await new Promise(entry.file.bind(entry)), path: entry.fullPath.slice(1) }];
  if (entry.name.startsWith(".")) return [];
  const reader = entry.createReader();
  const inside = [];
  for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length;) inside.push(...some);
  return (await Promise.all(inside.sort((a, b) => inOrder(a.name, b.name)).map(walk))).flat();
}
