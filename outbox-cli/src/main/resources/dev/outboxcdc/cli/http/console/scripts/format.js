// Spells numbers and times. A missing number is a dash.

const plain = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const clock = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });
const calendar = new Intl.DateTimeFormat("en", { month: "short", day: "numeric" });

const TIME_UNITS = [
  [86_400, "d"],
  [3_600, "h"],
  [60, "min"],
  [1, "s"],
  [0.001, "ms"],
];
const SIZE_UNITS = [
  [2 ** 30, "GiB"],
  [2 ** 20, "MiB"],
  [2 ** 10, "KiB"],
  [1, "B"],
];

const orDash = (spell) => (value) => (Number.isFinite(value) ? spell(value) : "–");

/** The largest unit that fits, as its size and its name. */
const unitOf = (value, units) => units.find(([size]) => value >= size) ?? units.at(-1);

function inUnits(value, units) {
  const [size, name] = unitOf(value, units);
  return `${short.format(value / size)} ${name}`;
}

/** As in "2 h 5 min". */
function inTwoUnits(seconds) {
  const index = TIME_UNITS.findIndex(([size]) => seconds >= size);
  const [[large, largeName], [small, smallName]] = TIME_UNITS.slice(index);
  return `${Math.floor(seconds / large)} ${largeName} ${Math.floor((seconds % large) / small)} ${smallName}`;
}

export const number = orDash(plain.format);
export const rate = orDash((perSecond) => `${compact.format(perSecond)}/s`);
export const bytes = orDash((size) => inUnits(size, SIZE_UNITS));
export const duration = orDash((seconds) => (seconds === 0 ? "0 s" : inUnits(seconds, TIME_UNITS)));
export const age = orDash((seconds) => (seconds < 60 ? duration(Math.round(seconds * 10) / 10) : inTwoUnits(seconds)));
export const timeUnit = (seconds) => unitOf(seconds, TIME_UNITS)[0];
export const events = (count) => `${number(count)} ${count === 1 ? "event" : "events"}`;
export const timeOfDay = (date) => clock.format(date);

/** Writers choose an event's time, and may choose one that the browser cannot read. */
export function dateAndTime(iso) {
  const date = new Date(iso);
  if (Number.isNaN(date.getTime())) {
    return iso;
  }
  const year = date.getFullYear() === new Date().getFullYear() ? "" : ` ${date.getFullYear()}`;
  return `${calendar.format(date)}${year}, ${clock.format(date)}`;
}

/** TOPIC_MISSING becomes "Topic missing". */
export const words = (constant) => constant[0].toUpperCase() + constant.slice(1).toLowerCase().replaceAll("_", " ");
