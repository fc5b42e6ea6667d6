// Sorting the pictures of an enrolment by person, and into requests of a modest size.

const BATCH_FILES = 32;
const BATCH_BYTES = 64 * 2 ** 20;

/** Each picture's folder below those that all share, or nothing if they do not lie in several. */
export function folderNames(pictures) {
  const paths = pictures.map(({ folders }) => folders);
  const deepest = paths.reduce((a, b) => (b.length > a.length ? b : a), []);
  for (let depth = 0; depth < deepest.length; depth++) {
    const names = paths.map((folders) => folders[depth]);
    if (new Set(names.filter(Boolean)).size > 1) return names;
  }
  return null;
}

/** Lists of {name, pictures}, where `names[i]` is the person in `pictures[i]`. */
export function batches(pictures, names) {
  const made = [];
  pictures.forEach((picture, at) => {
    const last = made.at(-1);
    const hasRoom = last?.pictures.length < BATCH_FILES && last.bytes + picture.file.size <= BATCH_BYTES;
    if (!hasRoom || last.name !== names[at]) made.push({ name: names[at], pictures: [], bytes: 0 });
    made.at(-1).pictures.push(picture);
    made.at(-1).bytes += picture.file.size;
  });
  return made;
}
