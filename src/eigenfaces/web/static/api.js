// Calling the service.

import { pause } from "./dom.js";

const RETRIES = 5;

/** `reply` is the error's body, and `status` is 0 if the service did not answer. */
export class ServiceError extends Error {
  constructor(status, reply) {
    super(reply.message);
    Object.assign(this, { status, reply });
  }
}

export const setToken = (token) => sessionStorage.setItem("token", token.replace(/[^!-~]/g, ""));

/** `query` and `form` hold values and lists of values. A full service is asked again a few times. */
export async function call(method, route, { query, form, json, signal, keepalive } = {}) {
  const token = sessionStorage.getItem("token");
  const headers = {
    ...(token && { Authorization: `Bearer ${token}` }),
    ...(json && { "Content-Type": "application/json" }),
  };
  const address = `api/${route}${query ? `?${filled(new URLSearchParams(), query)}` : ""}`;
  const body = form ? filled(new FormData(), form) : JSON.stringify(json);
  for (let tries = 1; ; tries++) {
    const response = await fetch(address, { method, headers, body, signal, keepalive }).catch(() => null);
    const reply = await response?.json().catch(() => null);
    signal?.throwIfAborted();
    if (response?.status === 204 || (response?.ok && reply)) return reply;
    const wait = Number(response?.headers.get("Retry-After"));
    if (!reply?.message) throw new ServiceError(0, { message: silence(form) });
    if (!wait || tries === RETRIES) throw new ServiceError(response.status, reply);
    await pause(wait * tries);
  }
}

/** Tell the service to drop a session. It does so by itself if this never arrives. */
export const release = (route) => call("DELETE", route, { keepalive: true }).catch(() => {});

function filled(data, fields) {
  for (const [key, values] of Object.entries(fields)) {
    for (const value of [values].flat()) data.append(key, value);
  }
  return data;
}

const silence = (form) =>
  `The service does not answer${form ? ", or a file could not be read" : ""}. Is “eigenfaces serve” still running?`;
