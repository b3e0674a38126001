// Talking to the server. A request is `{path, body}`, and one without a body is a GET.

import { askForKey, currentKey } from "./key.js";

export class Problem extends Error {
  constructor(detail, mayPass) {
    super(detail);
    this.mayPass = mayPass;
  }
}

export const urlOf = (request) => new URL(request.path, location.origin + location.pathname).href;

/** Returns the reply, after asking for a key if the server wants one. */
export async function send(request, signal) {
  for (;;) {
    const key = currentKey();
    const response = await fetchWith(key, request, signal);
    if (response.ok) return response.json();
    if (response.status !== 401) throw await problemOf(response);
    if (!currentKey() || key === currentKey()) await askForKey();
  }
}

async function fetchWith(key, request, signal) {
  const options = { signal, headers: key ? { Authorization: `Bearer ${key}` } : {} };
  if (request.body) {
    options.method = "POST";
    options.headers["Content-Type"] = "application/json";
    options.body = JSON.stringify(request.body);
  }
  try {
    return await fetch(urlOf(request), options);
  } catch {
    throw new Problem("The server cannot be reached.", true);
  }
}

async function problemOf(response) {
  // A proxy's error page is not JSON.
  const problem = await response.json().catch(() => null);
  const detail = problem?.detail ?? `The server answered with status ${response.status}.`;
  return new Problem(detail, response.status === 429 || response.status >= 500);
}
