import { get } from "../scripts/api.js";
import { card, code, empty, facts, padded, pageTitle, time } from "../scripts/components.js";
import { h } from "../scripts/dom.js";
import { bytes, number } from "../scripts/format.js";
import { eventActions } from "../scripts/interventions.js";
import { aggregateLink, causeName, eventLink, stateBadge } from "../scripts/labels.js";
import { region } from "../scripts/polling.js";
import { interventionsCard } from "./audit.js";

export function eventPage({ id = "" }, signal) {
  const load = () => get("event", { id }, signal).then(story, explainAbsence);
  return [pageTitle("Event", code(id)), region(load, signal)];
}

function explainAbsence(error) {
  if (error.status !== 404) {
    throw error;
  }
  const hint = "Its transaction may have rolled back, or it has been purged. For an aggregate, put its type first.";
  return card({}, empty("No event has this id", hint));
}

function story({ event, interventions }) {
  return [h("div", { class: "columns" }, written(event), delivery(event)), interventionsCard(interventions)];
}

function written({ type, aggregate, version, time: at, payloadBytes, erased }) {
  return card(
    { title: "Written" },
    padded(
      facts({
        Type: type,
        Aggregate: aggregateLink(aggregate),
        Version: number(version),
        Source: aggregate.source,
        Tenant: aggregate.tenant,
        Time: time(at),
        Payload: erased ? "Erased" : bytes(payloadBytes),
      }),
    ),
  );
}

function delivery({ state, topic, checkpoint, parked }) {
  const published = state === "PUBLISHED";
  return card(
    { title: "Delivery", aside: parked && eventActions(parked) },
    padded(
      facts({
        State: stateBadge(parked?.status ?? state),
        Topic: parked?.topic ?? topic,
        "Published by": published && time(checkpoint.storedAt),
        Checkpoint: published && code(checkpoint.lsn),
        Parked: parked && time(parked.parkedAt),
        Cause: parked && causeName(parked.cause),
        "Waits for": parked?.blockedBy && eventLink(parked.blockedBy),
        "Last error": parked?.lastError,
        Attempts: parked?.attempts,
        "Next attempt": parked?.nextAttemptAt && time(parked.nextAttemptAt),
      }),
    ),
  );
}
