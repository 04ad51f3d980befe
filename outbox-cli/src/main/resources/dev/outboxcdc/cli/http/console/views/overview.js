import { chart } from "../scripts/chart.js";
import { card, code, empty, facts, loading, padded, sentence, small, stack, time } from "../scripts/components.js";
import { h, show } from "../scripts/dom.js";
import * as format from "../scripts/format.js";
import { link } from "../scripts/labels.js";
import { live } from "../scripts/live.js";
import { parkedGroups } from "./parked.js";

const GROUPS_SHOWN = 4;

const CHARTS = [
  {
    title: "Rate",
    about: "Events that this instance publishes",
    samples: live.traffic,
    series: [{ key: "rate", name: "published", tone: "accent" }],
    format: format.rate,
    floor: 2,
  },
  {
    title: "Latency",
    about: "From commit to Kafka's acknowledgement",
    samples: live.traffic,
    series: [
      { key: "median", name: "median", tone: "good" },
      { key: "slowest", name: "p99", tone: "accent" },
    ],
    format: format.duration,
    unit: format.timeUnit,
    floor: 0.002,
  },
  {
    title: "Age",
    about: "Of the oldest unsent or parked event",
    samples: live.ages,
    series: [{ key: "age", name: "oldest", tone: "warning" }],
    format: format.age,
    tick: format.duration,
    unit: format.timeUnit,
    floor: 4,
  },
];

export function overviewPage(parameters, signal) {
  const charts = CHARTS.map((options) => chart(options, signal));
  const summary = stack();
  const details = h("div", { class: "columns" });
  function update() {
    const status = live.status.value;
    const state = live.activity.value?.state;
    show(summary, verdict(live.status, state), figures(status));
    show(details, status && [relayCard(status, state), parkedCard(status)]);
    charts.forEach(({ draw }) => draw());
  }
  live.addEventListener("change", update, { signal });
  update();
  return [
    summary,
    h(
      "div",
      { class: "columns" },
      charts.map(({ element }) => element),
    ),
    details,
  ];
}

function verdict({ value: status, error }, state) {
  const say = (tone, title, lines) =>
    h(
      "section",
      { class: `card verdict ${tone}` },
      h(
        "div",
        {},
        h("h1", {}, title),
        lines.map((line) => h("p", {}, sentence(line))),
      ),
    );
  if (error) {
    return say("bad", error.status ? "The outbox cannot be read" : "No connection to the relay", [error.message]);
  }
  if (!status) {
    return card({}, loading());
  }
  const standby =
    state?.phase === "STANDBY" ? ["This instance stands by. The leader's console charts the traffic."] : [];
  if (!status.leader.ready) {
    return say("bad", "Events are not flowing", [...status.problems, ...standby]);
  }
  return status.problems.length > 0
    ? say("warning", "The relay is publishing, but needs attention", [...status.problems, ...standby])
    : say("good", "Events are flowing", [status.leader.detail, ...standby]);
}

/** All are dashes while there is no status. */
function figures(status) {
  const figure = (title, value, note, tone = "") =>
    h("section", { class: `card figure ${tone}` }, h("h2", {}, title), h("strong", {}, value), small(note));
  const { backlog, backlogIsExact, oldestUnsentAgeSeconds, parkedEvents, slot, walBudgetBytes } = status ?? {};
  return h(
    "div",
    { class: "figures" },
    figure("Oldest unsent", format.age(oldestUnsentAgeSeconds), "parked events included"),
    figure("Backlog", (backlogIsExact === false ? "≈ " : "") + format.number(backlog), "events since the checkpoint"),
    figure("Parked", format.number(parkedEvents), "refused, or waiting behind", parkedEvents ? "warning" : ""),
    figure(
      "Retained WAL",
      format.bytes(slot?.retainedWalBytes),
      slot ? `of a budget of ${format.bytes(walBudgetBytes)}` : "no slot is known",
      slot?.retainedWalBytes > walBudgetBytes ? "bad" : "",
    ),
  );
}

function relayCard({ schema, leader, slot, checkpointLsn, checkpointAt, replayableFrom }, state) {
  const noted = (main, ...note) => [main, " ", h("span", { class: "muted" }, "· ", note)];
  const slotState = slot?.invalidated ? "invalidated" : slot?.active ? "active" : "inactive";
  return card(
    { title: "Relay", aside: small("Schema ", code(schema)) },
    padded(
      facts({
        "This instance": state && (state.ready ? format.words(state.phase) : noted("Not ready", state.detail)),
        Leader: leader.alive ? noted(code(leader.owner), `${leader.mode} mode, epoch ${leader.epoch}`) : "None",
        Slot: slot && noted(code(slot.name), slotState),
        Checkpoint: checkpointLsn ? noted(code(checkpointLsn), time(checkpointAt)) : "None yet",
        "Replayable from": replayableFrom && noted(code(replayableFrom.lsn), time(replayableFrom.storedAt)),
      }),
    ),
  );
}

function parkedCard({ parked }) {
  return parked.length === 0
    ? card({ title: "Parked events" }, empty("Nothing is parked", "No event is held back by a refusal."))
    : card(
        { title: "Parked events", aside: link("parked", {}, "Review") },
        parkedGroups(parked.slice(0, GROUPS_SHOWN)),
      );
}
