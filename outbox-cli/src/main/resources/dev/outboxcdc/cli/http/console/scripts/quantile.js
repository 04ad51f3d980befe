/**
 * Estimates a quantile from cumulative buckets as Prometheus does: on a straight line within its bucket, and as the last
 * bound if it lies beyond that. It is null without events.
 */
export function quantile(fraction, buckets, total) {
  if (total === 0) {
    return null;
  }
  const rank = fraction * total;
  let below = { seconds: 0, events: 0 };
  for (const bucket of buckets) {
    if (bucket.events >= rank) {
      const share = (rank - below.events) / (bucket.events - below.events);
      return below.seconds + share * (bucket.seconds - below.seconds);
    }
    below = bucket;
  }
  return below.seconds;
}
