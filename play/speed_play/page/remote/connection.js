// The socket to the server. It comes back by itself after sleep or a lost link.

import { lookAt, personKey, putInAddress, seatShelf, serverUrl, tellOfLeaving } from "./address.js";

const [SILENCE_MS, RETRY_MS, MOST_FAILED_SOCKETS] = [3000, 700, 3];

export class Connection {
  /** @type {WebSocket | null} */
  #socket = null;
  #timer = 0;
  #attempt = 0;
  #failedSockets = 0;
  #ending = new AbortController();

  /** `hello` asks for a seat, and may be said twice. `onLost` is told whether the server answers all the same.
   * @param {{type: string, game: string}} hello @param {(message: any) => void} onMessage
   * @param {(isAnswering: boolean) => void} onLost */
  constructor(hello, onMessage, onLost) {
    this.hello = { ...hello, person: personKey() };
    this.onMessage = onMessage;
    this.onLost = onLost;
    putInAddress(hello.game);
    seatShelf.change((kept) =>
      Object.assign(kept, { game: hello.game, left: kept.left === hello.game ? "" : kept.left }),
    );
    // A hidden page may be frozen at any moment, so it hangs up, and the game pauses at once.
    const follow = () => (document.hidden ? this.#lose() : this.#open());
    document.addEventListener("visibilitychange", follow, { signal: this.#ending.signal });
    if (!document.hidden) this.#open();
  }

  /** @param {any} message */
  send(message) {
    const [isOpen, { game }] = [this.#socket?.readyState === WebSocket.OPEN, this.hello];
    if (isOpen) this.#socket?.send(JSON.stringify(message));
    if (message.type !== "leave" || this.#ending.signal.aborted) return;
    // An open socket may be a dead one.
    seatShelf.change((kept) =>
      Object.assign(kept, { game: kept.game === game ? "" : kept.game, left: game }),
    );
    setTimeout(tellOfLeaving);
  }

  close() {
    if (!this.#ending.signal.aborted) putInAddress("");
    this.#ending.abort();
    this.#hangUp();
  }

  /** No socket is tried until the server answers, since Firefox waits longer after each one that fails. */
  async #open() {
    this.#hangUp();
    const attempt = this.#attempt;
    const found = await lookAt(this.hello.game).catch(() => null);
    if (attempt !== this.#attempt) return;
    if (!found) this.#failedSockets = 0;
    if (!found) return this.#lose();
    if (found.state === "refused" || found.state === "stale")
      return this.#take({ type: "closed", reason: found.text });
    const socket = new WebSocket(serverUrl("socket").replace("http", "ws"));
    socket.onopen = () => this.send(this.hello);
    socket.onclose = () => this.#lose();
    socket.onmessage = ({ data }) => this.#take(JSON.parse(data));
    this.#socket = socket;
    this.#failedSockets += 1; // Until it speaks.
    this.#expectWord();
  }

  /** @param {any} message */
  #take(message) {
    this.#failedSockets = 0;
    this.#expectWord();
    if (message.type === "ping") return this.send({ type: "pong", number: message.number });
    if (message.type === "closed") this.close();
    if (message.type === "room") this.hello = { ...this.hello, type: "join" };
    this.onMessage(message);
  }

  #expectWord() {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.#lose(), SILENCE_MS);
  }

  #lose() {
    this.#hangUp();
    if (!document.hidden) this.#timer = window.setTimeout(() => this.#open(), RETRY_MS);
    this.onLost(this.#failedSockets >= MOST_FAILED_SOCKETS);
  }

  #hangUp() {
    this.#attempt += 1;
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onclose: null, onmessage: null }).close();
    this.#socket = null;
  }
}
