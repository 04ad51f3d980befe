// Shows the page that the address names, or asks for the token.

import { aggregatePage } from "../views/aggregate.js";
import { auditPage } from "../views/audit.js";
import { checkpointsPage } from "../views/checkpoints.js";
import { eventPage } from "../views/event.js";
import { overviewPage } from "../views/overview.js";
import { parkedPage } from "../views/parked.js";
import { searchAddress, searchPage } from "../views/search.js";
import { signInPage } from "../views/sign-in.js";
import { session } from "./api.js";
import { number } from "./format.js";
import { live, startWatching } from "./live.js";

/** A page is a function of its parameters and of a signal that aborts when it is left. */
const PAGES = new Map([
  ["parked", parkedPage],
  ["checkpoints", checkpointsPage],
  ["audit", auditPage],
  ["event", eventPage],
  ["aggregate", aggregatePage],
  ["search", searchPage],
]);

const main = document.querySelector("main");
const search = document.querySelector("#search input");
let watching;
let visit;

function open(page, parameters) {
  visit?.abort();
  visit = new AbortController();
  main.replaceChildren(...page(parameters, visit.signal));
}

function route() {
  if (watching.signal.aborted) {
    return;
  }
  const [, name, query] = location.hash.match(/^#?\/?([^?]*)(.*)$/s);
  open(PAGES.get(name) ?? overviewPage, Object.fromEntries(new URLSearchParams(query)));
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  }
}

function start() {
  document.body.classList.remove("signed-out");
  watching = new AbortController();
  startWatching(watching.signal);
  route();
}

session.addEventListener("unauthorized", () => {
  if (!watching.signal.aborted) {
    watching.abort();
    document.body.classList.add("signed-out");
    document.querySelector("dialog")?.close();
    open(() => signInPage(start));
    main.querySelector("input").focus();
  }
});

live.addEventListener("change", () => {
  const status = live.status.value;
  const count = document.getElementById("parked-count");
  count.hidden = !status?.parkedEvents;
  count.textContent = number(status?.parkedEvents);
  document.title = status ? `${status.schema} · Outbox CDC` : "Outbox CDC";
});

addEventListener("hashchange", () => {
  route();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
});

addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input")) {
    event.preventDefault();
    search.select();
  }
});

search.form.addEventListener("submit", (event) => {
  event.preventDefault();
  const found = searchAddress(search.value);
  if (found === location.hash) {
    route();
  } else {
    location.hash = found;
  }
});

start();
