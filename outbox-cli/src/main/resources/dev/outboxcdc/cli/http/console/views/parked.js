import { get } from "../scripts/api.js";
import { card, empty, pageTitle, small, table, time } from "../scripts/components.js";
import { h } from "../scripts/dom.js";
import { age, number } from "../scripts/format.js";
import { eventActions, topicActions } from "../scripts/interventions.js";
import { aggregateLink, causeName, eventLink, link, stateBadge } from "../scripts/labels.js";
import { live } from "../scripts/live.js";
import { region } from "../scripts/polling.js";

const PAGE_SIZE = 50;
const GROUPS_SHOWN = 20;

const GROUP_COLUMNS = [
  { title: "Topic", cell: ({ topic }) => link("parked", { topic }, topic) },
  { title: "Cause", cell: ({ cause }) => causeName(cause) },
  { title: "Events", numeric: true, cell: ({ events }) => number(events) },
  { title: "Oldest", numeric: true, cell: ({ oldestAgeSeconds }) => age(oldestAgeSeconds) },
];

const EVENT_COLUMNS = [
  { title: "Event", cell: ({ id, type }) => [eventLink(id), small(type)] },
  { title: "Aggregate", cell: ({ aggregate, version }) => [aggregateLink(aggregate), small("version ", version)] },
  { title: "Cause", cell: ({ cause, lastError }) => [causeName(cause), lastError && small(lastError)] },
  { title: "State", cell: ({ status, attempts }) => [stateBadge(status), attempts > 0 && small("attempt ", attempts)] },
  { title: "Parked", cell: ({ parkedAt }) => time(parkedAt) },
  { title: "", cell: eventActions },
];

export const parkedGroups = (groups) => table(GROUP_COLUMNS, groups);

export function parkedPage({ topic, after }, signal) {
  async function load() {
    // One more than is shown tells whether a next page exists.
    const events = await get("parked", { topic, after, limit: PAGE_SIZE + 1 }, signal);
    return [!topic && groupsCard(live.status.value?.parked ?? []), eventsCard(events, topic, after)];
  }
  const about = "Kafka refused these events, or an earlier one of their aggregate. Other aggregates are not held up.";
  return [pageTitle("Parked events", about), region(load, signal)];
}

function groupsCard(groups) {
  const aside = groups.length > GROUPS_SHOWN && small(`The largest ${GROUPS_SHOWN} of ${number(groups.length)}`);
  return groups.length > 0 && card({ title: "By topic", aside }, parkedGroups(groups.slice(0, GROUPS_SHOWN)));
}

function eventsCard(events, topic, after) {
  if (events.length === 0) {
    return topic || after
      ? card({}, empty("Nothing more is parked here", link("parked", {}, "Show all parked events")))
      : card({}, empty("Nothing is parked", "An event that Kafka refuses appears here, with the reason."));
  }
  const pages = [
    after && link("parked", { topic }, "First page"),
    events.length > PAGE_SIZE && link("parked", { topic, after: events[PAGE_SIZE - 1].position }, "Next page"),
  ].filter(Boolean);
  return card(
    { title: topic ? `Events for ${topic}` : "Events, oldest first", aside: topic && topicActions(topic) },
    table(EVENT_COLUMNS, events.slice(0, PAGE_SIZE)),
    pages.length > 0 && h("footer", { class: "actions" }, pages),
  );
}
