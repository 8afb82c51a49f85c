// What every part of the page uses: elements, requests and the browser's stored preferences.

export const byId = (id) => document.getElementById(id);

/** A new element. Strings among the children stay text. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const fromBase64 = (text) => Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));

let loginId = null;

/** Note which login this tab shows. Tabs share the cookie, so another tab can replace the login. */
export function setLogin(id) {
  loginId = id;
}

/** The URL of a request that the server refuses unless this tab's login still holds. */
export function ownUrl(path, query = {}) {
  return `${path}?${new URLSearchParams(loginId === null ? query : { ...query, login: loginId })}`;
}

/** A request that failed. Its `status` is 0 if the server was not reached. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** The server's JSON answer, or null if it has none. Throws a Refusal in the server's words. */
export async function ask(method, url, body, signal) {
  let response, text;
  try {
    response = await fetch(url, { method, body, signal });
    text = await response.text();
  } catch {
    throw new Refusal(0, "The class server cannot be reached. Check the network, or ask the teacher.");
  }
  if (!response.ok) throw new Refusal(response.status, text);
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
