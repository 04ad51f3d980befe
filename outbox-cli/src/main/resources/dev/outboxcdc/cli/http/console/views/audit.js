import { get } from "../scripts/api.js";
import { badge, card, empty, pageTitle, small, table, time } from "../scripts/components.js";
import { number, words } from "../scripts/format.js";
import { region } from "../scripts/polling.js";

const LIMIT = 200;
const IRREVERSIBLE = new Set(["discard", "erase", "purge"]);

const COLUMNS = [
  { title: "When", cell: ({ at }) => time(at) },
  { title: "Action", cell: ({ action }) => badge(IRREVERSIBLE.has(action) ? "warning" : "accent", words(action)) },
  {
    title: "Subject",
    cell: ({ subject, failure }) => [subject, failure && small(badge("bad", "Failed"), " ", failure)],
  },
  { title: "Reason", cell: ({ reason }) => reason },
  { title: "By", cell: ({ actor, databaseRole }) => [actor, small("as ", databaseRole)] },
  { title: "Events", numeric: true, cell: ({ events }) => number(events) },
];

export function interventionsCard(entries) {
  const aside = entries.length === LIMIT && small(`The latest ${LIMIT}`);
  return entries.length > 0 && card({ title: "Interventions, newest first", aside }, table(COLUMNS, entries));
}

export function auditPage(parameters, signal) {
  async function load() {
    const entries = await get("audit", { limit: LIMIT }, signal);
    return (
      interventionsCard(entries) || card({}, empty("No interventions yet", "Each one is recorded with its reason."))
    );
  }
  const about = "Who replayed, retried, discarded or erased what, and each time that the relay recovered by itself.";
  return [pageTitle("Audit trail", about), region(load, signal)];
}
