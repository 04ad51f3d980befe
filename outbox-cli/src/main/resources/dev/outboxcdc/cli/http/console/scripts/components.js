// The pieces that pages are made of.

import { h, show } from "./dom.js";
import { dateAndTime } from "./format.js";

const TOAST_MILLIS = 6_000;
let toastTimer;

export const pageTitle = (title, text) => h("header", { class: "page-title" }, h("h1", {}, title), h("p", {}, text));
export const stack = (...children) => h("div", { class: "stack" }, children);
export const padded = (...children) => h("div", { class: "padded stack" }, children);
export const badge = (tone, text) => h("span", { class: `badge ${tone}` }, text);
export const code = (text) => h("code", {}, text);
export const small = (...text) => h("small", {}, text);
export const time = (iso) => h("time", { datetime: iso, title: iso }, dateAndTime(iso));
export const empty = (title, text) => h("p", { class: "empty" }, h("strong", {}, title), text);
export const loading = (text = "Loading") => h("p", { class: "loading", role: "status" }, text);
export const failure = (error) => h("p", { class: "notice bad", role: "alert" }, sentence(error.message));
export const field = (label, input, hint) => h("label", {}, label, input, hint && small(hint));

/** One of the relay's messages, whose commands stand in backticks. */
export const sentence = (text) => text.split("`").map((part, index) => (index % 2 === 1 ? code(part) : part));

/** A card whose header holds a title, and optionally something beside it. */
export function card({ title, aside }, ...content) {
  return h("section", { class: "card" }, title && h("header", {}, h("h2", {}, title), aside), content);
}

/** Each column has a `title`, a function `cell` of a row, and optionally `numeric`. */
export function table(columns, rows) {
  const style = (column) => column.numeric && "numeric";
  const heading = (column) => h("th", { scope: "col", class: style(column) }, column.title);
  const cell = (column, row) => h("td", { class: style(column), "data-label": column.title }, column.cell(row));
  const head = h("thead", {}, h("tr", {}, columns.map(heading)));
  const body = h(
    "tbody",
    {},
    rows.map((row) =>
      h(
        "tr",
        {},
        columns.map((column) => cell(column, row)),
      ),
    ),
  );
  return h("div", { class: "scroller" }, h("table", {}, head, body));
}

/** Names and values, without those that have no value. */
export function facts(values) {
  const known = Object.entries(values).filter(([, value]) => value);
  return h(
    "dl",
    { class: "facts" },
    known.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

/** A form that runs `submit` with its button disabled, and shows what that throws above the `buttons`. */
export function form(submit, fields, buttons) {
  const error = stack();
  async function onsubmit(event) {
    event.preventDefault();
    const button = event.target.querySelector("[type=submit]");
    button.disabled = true;
    show(error);
    try {
      await submit();
    } catch (cause) {
      show(error, failure(cause));
    } finally {
      button.disabled = false;
    }
  }
  return h("form", { class: "stack", onsubmit }, fields, error, h("div", { class: "actions" }, buttons));
}

export function toast(message) {
  const element = document.getElementById("toast");
  show(element, message);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => show(element), TOAST_MILLIS);
}
