// How events and aggregates are named and linked, on any page.

import { toQuery } from "./api.js";
import { badge, code } from "./components.js";
import { h } from "./dom.js";
import { words } from "./format.js";

const TONES = {
  PUBLISHED: "good",
  UNSENT: "accent",
  RETRYING: "warning",
  FAILED: "bad",
  WAITING: "neutral",
  DISCARDING: "neutral",
  DISCARDED: "neutral",
};

export const address = (page, parameters = {}) => `#/${page}${toQuery(parameters)}`;

export const link = (page, parameters, ...content) => h("a", { href: address(page, parameters) }, content);

/** Shows the end of the id: its start is a time, which neighbours share. */
export const eventLink = (id) => h("a", { href: address("event", { id }), title: id }, code(`…${id.slice(-12)}`));

export const aggregateName = ({ type, id }) => [type, " ", h("bdi", {}, id)];

export const aggregateLink = (aggregate) => link("aggregate", aggregate, aggregateName(aggregate));

export const stateBadge = (state) => badge(TONES[state] ?? "neutral", words(state));

export const causeName = (cause) => (cause === "PREDECESSOR" ? "Behind an earlier event" : words(cause));
