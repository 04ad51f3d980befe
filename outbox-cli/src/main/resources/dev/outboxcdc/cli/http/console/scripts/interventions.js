// Retry and discard. Each asks for a reason, which goes into the audit trail.

import { post } from "./api.js";
import { field, form, toast } from "./components.js";
import { h } from "./dom.js";

const RETRY = {
  path: "parked/retry",
  verb: "Retry",
  tone: "accent",
  effect: "The relay tries again now. What waits behind follows in order.",
};

const DISCARD = {
  path: "parked/discard",
  verb: "Discard",
  tone: "bad",
  effect: "This cannot be undone. Consumers get an empty placeholder with the same id and version, never the payload.",
};

/** An event that only waits cannot be retried: it leaves with its predecessor. */
export function eventActions({ id, aggregate, version, status, blockedBy }) {
  const subject = `version ${version} of ${aggregate.type} ${aggregate.id}`;
  const actions = blockedBy ? [DISCARD] : [RETRY, DISCARD];
  return status !== "DISCARDING" && buttons(actions, { id }, subject, "");
}

export function topicActions(topic) {
  return buttons([RETRY, DISCARD], { topic }, `all refused events for ${topic}`, " all");
}

function buttons(actions, selection, subject, suffix) {
  const button = (action) =>
    h(
      "button",
      { type: "button", "aria-label": `${action.verb} ${subject}`, onclick: () => ask(action, selection, subject) },
      action.verb + suffix,
    );
  return h("div", { class: "actions" }, actions.map(button));
}

function ask({ path, verb, tone, effect }, selection, subject) {
  const reason = h("input", {
    required: true,
    pattern: ".*\\S.*",
    title: "A few words on why",
    maxlength: 2_000,
    autofocus: true,
    autocomplete: "off",
  });
  const dialog = h("dialog", { "aria-labelledby": "question", onclose: () => dialog.remove() });
  async function submit() {
    const { message } = await post(path, { ...selection, reason: reason.value });
    dialog.close();
    toast(message);
  }
  dialog.append(
    form(
      submit,
      [
        h("h2", { id: "question" }, `${verb} ${subject}?`),
        h("p", { class: "muted" }, effect),
        field("Reason", reason, "It is kept in the audit trail."),
      ],
      [
        h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
        h("button", { type: "submit", class: `filled ${tone}` }, verb),
      ],
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}
