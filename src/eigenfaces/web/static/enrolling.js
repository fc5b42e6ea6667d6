// Giving pictures to a person, and taking that back.

import { call } from "./api.js";
import { change, refresh } from "./gallery.js";
import { toast } from "./toast.js";

/**
 * `files` is a list of {file, path}.
 * Gives {name, pictures, duplicates, problems, notes, held}: `pictures` are the ids of those added, `problems` has
 * a line for each file that was not used, and `held` the [name, id] of those that are somebody else's already.
 * Throws if trying again later might work.
 */
export async function enrolFiles(name, files, fields = {}) {
  const image = files.map(({ file, path }) => new File([file], path));
  const reply = await call("POST", "people", { form: { name, image, keep_folders: true, ...fields } }).catch(
    (error) => {
      if (error.reply?.failures) return error.reply;
      if (error.status === 413)
        return { failures: files.map(({ path }) => ({ message: `${path}: ${error.message}` })) };
      throw error;
    },
  );
  const { pictures = {}, duplicates = [], failures, conflicts = [], skipped = [], notes = [], held = {} } = reply;
  const problems = [...failures, ...conflicts].map(({ message }) => message);
  return {
    name: Object.keys(pictures)[0] ?? name,
    pictures: Object.values(pictures).flat(),
    duplicates,
    problems: [...problems, ...skipped.map((file) => `${file}: not a picture`)],
    notes,
    held: Object.values(held),
  };
}

/** Erase the pictures that these reports added. A person who had no others goes with them. */
export async function undoEnrolment(reports) {
  for (const report of reports.filter(({ pictures }) => pictures.length)) {
    await erase(report.name, report.pictures);
    report.pictures = [];
  }
  await refresh();
}

/** Pictures that have been removed or moved since are passed over. */
async function erase(name, ids) {
  try {
    await call("DELETE", "pictures", { query: { name, id: ids } });
  } catch (error) {
    if (error.status !== 404) throw error;
    if (ids.length > 1) for (const id of ids) await erase(name, [id]);
  }
}

export async function movePicture(name, id, to) {
  const send = (name, to) => change("PATCH", "pictures", { query: { name, id }, json: { new_name: to } });
  const moved = await send(name, to);
  toast(`Moved the picture from ${name} to ${moved.name}.`, () => send(moved.name, name));
}
