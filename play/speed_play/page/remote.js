// The socket to the server. It comes back by itself after sleep, a reload or a lost link.

import { ownKey } from "./kept/shelf.js";

const [SILENCE_MS, RETRY_MS] = [3000, 700];

export const seatKey = ownKey("speed-seat");

export class Connection {
  /** @type {WebSocket | null} */
  #socket = null;
  #timer = 0;
  #ending = new AbortController();

  /** @param {object} hello @param {(message: any) => void} onMessage @param {() => void} onLost */
  constructor(hello, onMessage, onLost) {
    this.hello = hello;
    this.onMessage = onMessage;
    this.onLost = onLost;
    // A hidden page may be frozen at any moment, so it hangs up, and the game pauses at once.
    const follow = () => (document.hidden ? this.#lose() : this.#open());
    document.addEventListener("visibilitychange", follow, { signal: this.#ending.signal });
    this.#open();
  }

  /** @param {object} message */
  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  close() {
    this.#ending.abort();
    this.#hangUp();
    seatKey.forget();
  }

  #open() {
    this.#hangUp();
    const socket = new WebSocket(`ws://${location.host}/socket`);
    socket.onopen = () => this.send(this.hello);
    socket.onclose = () => this.#lose();
    socket.onmessage = ({ data }) => this.#take(JSON.parse(data));
    this.#socket = socket;
    this.#expectWord();
  }

  /** @param {any} message */
  #take(message) {
    this.#expectWord();
    if (message.type === "ping") return this.send({ type: "pong", number: message.number });
    if (message.type === "closed") this.close();
    if (message.type === "room") {
      this.hello = { type: "resume", key: message.key };
      seatKey.set(message.key);
    }
    this.onMessage(message);
  }

  #expectWord() {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.#lose(), SILENCE_MS);
  }

  #lose() {
    this.#hangUp();
    if (!document.hidden) this.#timer = window.setTimeout(() => this.#open(), RETRY_MS);
    this.onLost();
  }

  #hangUp() {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onclose: null, onmessage: null }).close();
    this.#socket = null;
  }
}
