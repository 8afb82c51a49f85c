// What every part of the page uses: elements, requests and the browser's stored preferences.

export const byId = (id) => document.getElementById(id);

/** Create an element. Strings among the children become text, never HTML. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const fromBase64 = (text) => Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));

let loginId = null;

/** Remember which login this tab shows. Tabs share the cookie, so another tab can replace the login. */
export function setLogin(id) {
  loginId = id;
}

/** Return a URL that names this tab's login, so that the server refuses it once that login has ended. */
export function loginUrl(path, query = {}) {
  return `${path}?${new URLSearchParams(loginId === null ? query : { ...query, login: loginId })}`;
}

/** Thrown when a request fails. Its `status` is 0 if the server was not reached. */
export class RequestError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Send a request, and return the JSON reply or null. Throw a RequestError with the server's message. */
export async function fetchJson(method, url, body, signal) {
  let response, text;
  try {
    response = await fetch(url, { method, body, signal });
    text = await response.text();
  } catch {
    throw new RequestError(0, "The class server cannot be reached. Check the network, or ask the teacher.");
  }
  if (!response.ok) throw new RequestError(response.status, text);
  return text ? JSON.parse(text) : null;
}

// A browser that forbids storage throws, and the page then does without.
export function preference(name) {
  try {
    return JSON.parse(localStorage.getItem(name));
  } catch {
    return null;
  }
}

export function setPreference(name, value) {
  try {
    localStorage.setItem(name, JSON.stringify(value));
  } catch {}
}
