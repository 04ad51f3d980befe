import { card, code, empty, pageTitle } from "../scripts/components.js";
import { address } from "../scripts/labels.js";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const TYPE_AND_ID = /^(\S+)\s+(.+)$/s;

/** The page for what was typed into the search box. */
export function searchAddress(typed) {
  const text = typed.trim();
  if (UUID.test(text)) {
    return address("event", { id: text });
  }
  const [, type, id] = text.match(TYPE_AND_ID) ?? [];
  return type ? address("aggregate", { type, id }) : address("search", { text });
}

/** For a search that is of neither form. */
export function searchPage({ text = "" }) {
  const help = [
    "Type an event's whole id, or an aggregate's type and id with a space between: ",
    code("order 42"),
    ".",
  ];
  return [pageTitle("Search", text), card({}, empty("That names no event and no aggregate", help))];
}
