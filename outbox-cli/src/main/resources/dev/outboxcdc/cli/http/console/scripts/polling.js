// Asks the relay again and again, but only while somebody looks.

import { failure, loading, stack } from "./components.js";
import { show } from "./dom.js";

export const INTERVAL_MILLIS = 2_000;

const pause = () => new Promise((resolve) => setTimeout(resolve, INTERVAL_MILLIS));

/** Repeats a step until the signal aborts. A slow step is never overtaken, and a hidden tab skips its turns. */
export async function poll(step, signal) {
  while (!signal.aborted) {
    if (!document.hidden) {
      await step();
    }
    await pause();
  }
}

/** An element that shows a spinner, then what `load` gives or why it failed. It stays up to date, unless `once` is set. */
export function region(load, signal, { once = false } = {}) {
  const element = stack(loading());
  const refresh = async () => show(element, await load().catch(failure));
  if (once) {
    refresh();
  } else {
    poll(refresh, signal);
  }
  return element;
}
