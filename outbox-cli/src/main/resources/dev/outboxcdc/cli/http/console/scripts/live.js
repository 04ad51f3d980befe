// The latest status and the charts' history, which go on while another page is open.

import { get } from "./api.js";
import { INTERVAL_MILLIS, poll } from "./polling.js";
import { quantile } from "./quantile.js";

const HISTORY_MILLIS = 10 * 60_000;
const PATIENCE_MILLIS = 15_000;

/** Readings further apart than this have an outage or a hidden tab between them, and are not joined. */
export const GAP_MILLIS = 4 * INTERVAL_MILLIS;

/** `status` and `activity` each hold the latest `value` or `error`. Fires "change". */
export const live = Object.assign(new EventTarget(), { status: {}, activity: {}, traffic: [], ages: [] });

export function startWatching(signal) {
  live.status = {};
  live.activity = {};
  // Each has its own loop, so that the traffic goes on while PostgreSQL keeps the status waiting.
  poll(() => read("status", recordAge), signal);
  poll(() => read("activity", recordTraffic), signal);
}

async function read(name, record) {
  const before = live[name];
  live[name] = await get(name, {}, AbortSignal.timeout(PATIENCE_MILLIS)).then(
    (value) => ({ value, at: Date.now() }),
    (error) => ({ error }),
  );
  if (live[name].value) {
    record(live[name], before);
  }
  live.dispatchEvent(new Event("change"));
}

function recordAge({ value, at }) {
  append(live.ages, { at, age: value.oldestUnsentAgeSeconds });
}

function recordTraffic(now, before) {
  const published = now.value.published - before.value?.published;
  // The totals start again when the relay does.
  if (published >= 0 && now.at - before.at < GAP_MILLIS) {
    const buckets = now.value.latency.map(({ seconds, events }, index) => ({
      seconds,
      events: events - before.value.latency[index].events,
    }));
    append(live.traffic, {
      at: now.at,
      rate: (published * 1_000) / (now.at - before.at),
      median: quantile(0.5, buckets, published),
      slowest: quantile(0.99, buckets, published),
    });
  }
}

function append(samples, sample) {
  samples.push(sample);
  samples.splice(
    0,
    samples.findIndex(({ at }) => sample.at - at <= HISTORY_MILLIS),
  );
}
