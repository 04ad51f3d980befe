// A line chart of recent samples. The pointer or the arrow keys pick a sample for the legend.

import { small } from "./components.js";
import { h, show, svg } from "./dom.js";
import { duration, timeOfDay } from "./format.js";
import { GAP_MILLIS } from "./live.js";

const MARGIN = { top: 14, right: 20, bottom: 32, left: 62 };
const SPANS_IN_SECONDS = [60, 120, 300, 600];
const ARROW_STEPS = { ArrowLeft: -1, ArrowRight: 1 };

/**
 * Each of `series` has the `key` of its value in a sample, a `name` and a `tone`. The axis reaches at least `floor`, is
 * round in the unit that `unit` gives for a value, and is labelled by `tick`. Returns the `element`, and `draw` for when
 * the samples change.
 */
export function chart({ title, about, samples, series, format, tick = format, floor, unit = () => 1 }, signal) {
  const legend = h("p", { class: "legend" });
  const plot = svg("svg", {
    role: "img",
    tabindex: 0,
    "aria-label": `${title} over time. The arrow keys step through the readings.`,
    onpointermove: (event) => pick(nearest(event.offsetX)),
    onpointerleave: () => pick(undefined),
    onblur: () => pick(undefined),
    onkeydown: ({ key }) => key in ARROW_STEPS && pick(neighbour(ARROW_STEPS[key])),
  });
  let picked;
  let scale;

  function nearest(x) {
    const distance = (sample) => Math.abs(scale.x(sample.at) - x);
    return samples.reduce((best, sample) => (distance(sample) < distance(best) ? sample : best), samples[0]);
  }

  function neighbour(step) {
    return samples[samples.indexOf(picked ?? samples.at(-1)) + step] ?? picked;
  }

  function pick(sample) {
    picked = sample;
    draw();
  }

  function draw() {
    const highest = Math.max(floor, ...samples.flatMap((sample) => series.map(({ key }) => sample[key])));
    scale = scaleOf(plot, samples, unit(highest) * roundUp(highest / unit(highest)));
    const cursor = picked && `M${scale.x(picked.at)},${scale.y(0)}V${MARGIN.top}`;
    show(
      plot,
      axes(scale, tick),
      series.map((line) => curve(scale, samples, line)),
      cursor && svg("path", { class: "cursor", d: cursor }),
    );
    const latest = samples.findLast(({ at }) => Date.now() - at < GAP_MILLIS);
    const reading = ({ key, name, tone }) =>
      h("span", { class: tone }, h("strong", {}, format((picked ?? latest)?.[key])), " ", small(name));
    show(legend, series.map(reading), picked && h("time", {}, timeOfDay(picked.at)));
  }

  const resizing = new ResizeObserver(draw);
  resizing.observe(plot);
  signal.addEventListener("abort", () => resizing.disconnect());
  const header = h("header", {}, h("h2", {}, title, small(about)));
  return { element: h("section", { class: "card chart" }, header, legend, plot), draw };
}

/** The next number that is round, and whose half is too. */
function roundUp(value) {
  const magnitude = 10 ** Math.floor(Math.log10(value));
  return magnitude * [1, 2, 3, 4, 6, 8, 10].find((digit) => digit * magnitude >= value);
}

function scaleOf(plot, samples, top) {
  const now = Date.now();
  const known = (now - (samples[0]?.at ?? now)) / 1_000;
  const span = SPANS_IN_SECONDS.find((seconds) => seconds >= known) ?? SPANS_IN_SECONDS.at(-1);
  const width = plot.clientWidth - MARGIN.left - MARGIN.right;
  const height = plot.clientHeight - MARGIN.top - MARGIN.bottom;
  return {
    now,
    span,
    top,
    x: (at) => MARGIN.left + width * Math.max(0, 1 - (now - at) / 1_000 / span),
    y: (value) => MARGIN.top + height * (1 - value / top),
  };
}

function axes({ now, span, top, x, y }, tick) {
  const label = (text, anchor, left, baseline) => svg("text", { x: left, y: baseline, "text-anchor": anchor }, text);
  const level = (value) => [
    svg("path", { class: "grid", d: `M${MARGIN.left},${y(value)}H${x(now)}` }),
    label(value === 0 ? "0" : tick(value), "end", MARGIN.left - 8, y(value) + 4),
  ];
  const ago = (seconds, anchor) =>
    label(seconds === 0 ? "now" : `${duration(seconds)} ago`, anchor, x(now - seconds * 1_000), y(0) + 18);
  return [[0, top / 2, top].map(level), ago(span, "start"), ago(span / 2, "middle"), ago(0, "end")];
}

function curve({ x, y }, samples, { key, tone }) {
  return unbrokenRuns(samples, key).map((run) => {
    // A step of no length draws a lone sample as a dot.
    const line = `M${run.map((sample) => `${x(sample.at)},${y(sample[key])}`).join("L")}h0`;
    return [
      svg("path", { class: `area ${tone}`, d: `${line}V${y(0)}H${x(run[0].at)}Z` }),
      svg("path", { class: `line ${tone}`, d: line }),
    ];
  });
}

function unbrokenRuns(samples, key) {
  const runs = [];
  let previous;
  for (const sample of samples.filter((one) => one[key] !== null)) {
    if (!previous || sample.at - previous.at > GAP_MILLIS) {
      runs.push([]);
    }
    runs.at(-1).push(sample);
    previous = sample;
  }
  return runs;
}
