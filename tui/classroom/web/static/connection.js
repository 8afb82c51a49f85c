// Connect to the app, and reconnect whenever the connection is lost. tab.py describes its messages.

import { fetchJson, fromBase64, loginUrl } from "./common.js";

const PING_MS = 8000;
const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 4000;
const CHUNK_CHARACTERS = 8000; // of a paste; even as JSON escapes, they fit in one message

/** Emulate the part of a WebSocket that Connection uses, with server-sent events and POST requests. */
class StreamSocket {
  constructor(url) {
    this.url = url;
    this.unsent = [];
    this.events = new EventSource(url);
    this.events.onopen = () => this.onopen();
    this.events.onerror = () => this.onclose();
    this.events.onmessage = ({ data }) => this.onmessage({ data: data.startsWith("[") ? data : fromBase64(data) });
  }

  get readyState() {
    return this.events.readyState; // OPEN has the same value as a WebSocket's
  }

  /** Post the messages in order: one request at a time, batching those queued during the previous one. */
  async send(message) {
    if (this.unsent.push(message) > 1) return;
    while (this.unsent.length) {
      let count = 1;
      while (count < this.unsent.length && this.unsent.slice(0, count + 1).join().length < CHUNK_CHARACTERS) count++;
      try {
        await fetchJson("POST", this.url, this.unsent.slice(0, count).join("\n"));
      } catch {
        return this.onclose?.();
      }
      this.unsent.splice(0, count);
    }
  }

  close() {
    this.events.close();
  }
}

export class Connection {
  /** `page` has size(), output(bytes), controls(controls), lost() and ended(cause, message). */
  constructor(page) {
    this.page = page;
    this.id = Math.random().toString(36).slice(2);
    this.socket = null;
    this.hasOpened = false;
    this.usesStream = false;
    this.isClosed = false;
    this.isPingPending = false;
    this.retryMs = FIRST_RETRY_MS;
    this.pingTimer = setInterval(() => this.ping(), PING_MS);
    this.open();
  }

  type(text) {
    const characters = [...text];
    for (let start = 0; start < characters.length; start += CHUNK_CHARACTERS) {
      this.send("stdin", characters.slice(start, start + CHUNK_CHARACTERS).join(""));
    }
  }

  resize() {
    this.send("resize", this.page.size());
  }

  close() {
    this.isClosed = true;
    clearInterval(this.pingTimer);
    this.dropSocket();
  }

  open() {
    const query = { ...this.page.size(), page: this.id, ...(this.hasOpened && { again: 1 }) };
    const url = new URL(loginUrl("socket", query), location.href);
    url.protocol = url.protocol.replace("http", "ws");
    this.isPingPending = false;
    this.socket = this.usesStream ? new StreamSocket(loginUrl("stream", query)) : new WebSocket(url);
    this.usesStream = !this.usesStream; // if this kind never opens, the next try is of the other kind
    this.socket.binaryType = "arraybuffer";
    this.socket.onopen = () => {
      this.hasOpened = true;
      this.usesStream = this.socket instanceof StreamSocket;
      this.resize();
    };
    this.socket.onmessage = ({ data }) => this.receive(data);
    this.socket.onclose = () => this.reconnect();
  }

  send(...message) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  receive(data) {
    this.isPingPending = false;
    this.retryMs = FIRST_RETRY_MS;
    if (typeof data !== "string") {
      this.page.output(new Uint8Array(data));
      return;
    }
    const [kind, content] = JSON.parse(data);
    if (kind === "ping") this.send("pong");
    if (kind === "controls") this.page.controls(content);
    if (kind === "end") this.page.ended(content.cause, content.message);
  }

  /** Ping the server, or reconnect if the last ping got no reply. A browser is slow to notice a dead network. */
  ping() {
    if (!this.socket) return;
    if (this.isPingPending) {
      this.reconnect();
      return;
    }
    this.isPingPending = true;
    this.send("ping");
  }

  dropSocket() {
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = null;
  }

  /** Retry with backoff. A script cannot see why a socket was refused, so each try checks the login first. */
  async reconnect() {
    this.dropSocket();
    this.page.lost();
    while (!this.isClosed) {
      await new Promise((resolve) => setTimeout(resolve, this.retryMs));
      this.retryMs = Math.min(2 * this.retryMs, MAX_RETRY_MS);
      const timeout = new AbortController();
      setTimeout(() => timeout.abort(), PING_MS);
      const error = await fetchJson("GET", loginUrl("login"), undefined, timeout.signal).then(() => null, (error) => error);
      if (this.isClosed) return;
      if (!error) return this.open();
      if (error.status === 401) return this.page.ended("logged out", error.message);
    }
  }
}
