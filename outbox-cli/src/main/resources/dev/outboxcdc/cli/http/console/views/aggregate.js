import { get } from "../scripts/api.js";
import { card, empty, pageTitle, small, table, time } from "../scripts/components.js";
import { h } from "../scripts/dom.js";
import { bytes, number } from "../scripts/format.js";
import { aggregateName, eventLink, stateBadge } from "../scripts/labels.js";
import { region } from "../scripts/polling.js";
import { interventionsCard } from "./audit.js";

const COLUMNS = [
  { title: "Version", cell: ({ version }) => number(version) },
  { title: "Event", cell: ({ id }) => eventLink(id) },
  { title: "Type", cell: ({ type }) => type },
  { title: "State", cell: ({ state, parked }) => stateBadge(parked?.status ?? state) },
  { title: "Topic", cell: ({ topic }) => topic },
  { title: "Time", cell: (event) => time(event.time) },
  { title: "Payload", numeric: true, cell: ({ erased, payloadBytes }) => (erased ? "Erased" : bytes(payloadBytes)) },
];

export function aggregatePage({ type = "", id = "", source, tenant }, signal) {
  async function load() {
    const stories = await get("aggregate", { type, id, source, tenant }, signal);
    return stories.length > 0
      ? stories.map(story)
      : card({}, empty("No aggregate has this type and id", "Both must match exactly, letter case included."));
  }
  // This may read the whole table, so it is not repeated.
  return [pageTitle("Aggregate", aggregateName({ type, id })), region(load, signal, { once: true })];
}

function story({ aggregate: { source, tenant }, version, events, interventions }) {
  const title = `From ${source}${tenant ? `, for the tenant ${tenant}` : ""}`;
  const shown = `Showing ${number(events.length)} of ${number(version)} versions. The others are older, or purged.`;
  return [
    card(
      { title, aside: small("At version ", number(version)) },
      events.length > 0 && table(COLUMNS, events),
      events.length < version && h("footer", {}, shown),
    ),
    interventionsCard(interventions),
  ];
}
