// Calls the relay. The token is kept for this tab only, and travels in a header.

const TOKEN = "outbox-token";

/** Fires "unauthorized" when the relay asks for a token. */
export const session = new EventTarget();

export function useToken(token) {
  sessionStorage.setItem(TOKEN, token);
}

/** A query string, without the parameters that are null or undefined. */
export function toQuery(parameters) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => (value ?? null) !== null));
  return query.size === 0 ? "" : `?${query}`;
}

export function get(path, parameters = {}, signal = undefined) {
  return call(path + toQuery(parameters), { signal });
}

export function post(path, body) {
  return call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

/** Fails with an error whose message is for the operator, and whose `status` is missing if nothing answered. */
async function call(path, options) {
  const token = sessionStorage.getItem(TOKEN);
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => {
    throw new Error("The relay does not answer. It may have stopped, or the network is down.");
  });
  if (response.ok) {
    return response.json();
  }
  if (response.status === 401) {
    session.dispatchEvent(new Event("unauthorized"));
  }
  throw Object.assign(new Error((await response.text()).trim()), { status: response.status });
}
