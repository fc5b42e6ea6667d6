// The report of the last enrolment. It stays until the next one, and can take that enrolment back.

import { attempt, byId, counted, setLines, setStatus } from "./dom.js";
import { undoEnrolment } from "./enrolling.js";

const status = byId("enrol-status");

// Those of `enrolFiles`. Files that were nobody's are in one without a name.
let reports = [];

export function setReports(all) {
  reports = all;
  const every = (key) => reports.flatMap((report) => report[key] ?? []);
  const [pictures, duplicates, problems, notes] = ["pictures", "duplicates", "problems", "notes"].map(every);
  const namesWith = (key) => new Set(reports.filter((report) => report[key].length).map(({ name }) => name));
  const [enrolled, repeated] = [namesWith("pictures"), namesWith("duplicates")];
  const empty = [...new Set(every("name"))].filter((name) => !enrolled.has(name) && !repeated.has(name));
  const whose = enrolled.size === 1 ? [...enrolled][0] : counted(enrolled.size, "person", "people");
  const sentences = [
    pictures.length ? `Enrolled ${counted(pictures.length, "picture")} of ${whose}.` : "Nothing new was enrolled.",
    duplicates.length && `${counted(duplicates.length, "was", "were")} already there.`,
    empty.length && `No picture could be used for ${empty.join(", ")}.`,
  ];
  byId("outcome").hidden = !reports.length;
  byId("outcome-title").textContent = reports.length ? sentences.filter(Boolean).join(" ") : "";
  byId("enrol-undo").hidden = !pictures.length;
  setLines(byId("enrol-notes"), [...new Set(notes)]);
  byId("problems-title").textContent = problems.length ? "Not used:" : "";
  setLines(byId("enrol-problems"), problems);
}

/** Remove every mention of people who are no longer in the gallery. */
export function dropFromReport(gone) {
  if (!gone.length) return;
  const without = (lines) => lines.filter((line) => !gone.some((name) => line.includes(name)));
  const kept = reports.filter(({ name }) => !gone.includes(name));
  setReports(kept.map((report) => ({ ...report, problems: without(report.problems), notes: without(report.notes) })));
}

byId("enrol-undo").onclick = () =>
  attempt(status, "Undoing…", async () => {
    await undoEnrolment(reports);
    setReports([]);
    setStatus(status, "The enrolment was undone.");
    byId("tray-title").focus();
  });
