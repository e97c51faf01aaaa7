// What the browser keeps: JSON with a format and a version. What it will not keep is held in memory.

/** @typedef {(value: any) => boolean} Check */

const VERSION = 1;
export const TROUBLES = {
  blocked: "This browser keeps nothing for this page, so your records and game last only until you close it.",
  full: "This browser has no room left, so nothing more is kept. You can save your records to a file.",
  newer:
    "A newer Speed page has kept things here. They are left alone, and this page keeps nothing beside them.",
  damaged: "Some of what this browser kept was damaged, and has been set aside.",
};

/** For a player to read; empty while all is well. */
export const keeping = { trouble: "" };

export class NewerError extends Error {}

export const IS = {
  /** @type {Check} */
  flag: (value) => typeof value === "boolean",
  /** @type {Check} */
  text: (value) => typeof value === "string" && value.length <= 500,
  /** @returns {Check} */
  whole:
    (most = 2 ** 53, least = 0) =>
    (value) =>
      Number.isInteger(value) && value >= least && value <= most,
  /** @param {unknown[]} values @returns {Check} */
  oneOf:
    (...values) =>
    (value) =>
      values.includes(value),
  /** @param {Check} check @returns {Check} */
  orNull: (check) => (value) => value === null || check(value),
  /** @param {Check} check @returns {Check} */
  listOf: (check) => (value) => Array.isArray(value) && value.every((each) => check(each)),
};

/** Those fields of the value, and no others.
 * @param {any} value @param {Record<string, Check>} checks @param {string} what @returns {any} */
export function checked(value, checks, what) {
  const wrong = Object.keys(checks).find((name) => !checks[name](value?.[name]));
  if (wrong) throw new Error(`${what} has no valid “${wrong}”`);
  return Object.fromEntries(Object.keys(checks).map((name) => [name, value[name]]));
}

/** @template Content */
export class Shelf {
  /** @type {string | null} */
  #held = null;
  #isLeftAlone = false;

  /** `take` checks what was read, and throws the cause if it is damaged.
   * @param {string} format @param {(stored: any) => Content} take @param {object} empty */
  constructor(format, take, empty) {
    this.format = format;
    this.take = take;
    this.empty = empty;
  }

  /** @param {Content} content */
  textOf(content) {
    return JSON.stringify({ format: this.format, version: VERSION, ...content });
  }

  /** @param {string} text */
  parse(text) {
    let stored;
    try {
      stored = JSON.parse(text);
    } catch {
      throw new Error(text.trim() ? "it is cut short, or is no JSON" : "it is empty");
    }
    if (stored?.format !== this.format) throw new Error(`it does not say "format": "${this.format}"`);
    const { version } = checked(stored, { version: IS.whole(undefined, 1) }, "it");
    if (version > VERSION) throw new NewerError(`its version, ${version}, needs a newer Speed page`);
    return this.take(stored);
  }

  /** Anew each time, since another tab may have changed it. */
  read() {
    const text = this.#held ?? attempt(() => localStorage.getItem(this.format), TROUBLES.blocked);
    try {
      if (text) return this.parse(text);
    } catch (error) {
      this.#isLeftAlone = error instanceof NewerError || !this.#setAside(text ?? "");
      keeping.trouble = error instanceof NewerError ? TROUBLES.newer : TROUBLES.damaged;
    }
    return this.take(structuredClone(this.empty));
  }

  /** @param {(content: Content) => unknown} edit */
  change(edit) {
    const content = this.read();
    edit(content);
    const text = this.textOf(content);
    const wasKept = !this.#isLeftAlone && this.#put(this.format, text);
    this.#held = wasKept ? null : text;
  }

  /** @param {string} text */
  #setAside(text) {
    return this.#put(`${this.format}-damaged-${Date.now()}`, text) && this.#put(this.format, "");
  }

  /** @param {string} name @param {string} text */
  #put(name, text) {
    const why = keeping.trouble === TROUBLES.blocked ? TROUBLES.blocked : TROUBLES.full;
    return attempt(() => localStorage.setItem(name, text), why) !== null;
  }
}

/** With site data blocked, even naming the storage throws. Gives null then.
 * @template Result @param {() => Result} use */
function attempt(use, trouble = keeping.trouble) {
  try {
    return use();
  } catch {
    keeping.trouble = trouble;
    return null;
  }
}

/** A key that only this tab has, and that outlasts a reload. @param {string} name */
export function ownKey(name) {
  return {
    get: () => attempt(() => sessionStorage.getItem(name)),
    set: (/** @type {string} */ key) => attempt(() => sessionStorage.setItem(name, key)),
    forget: () => attempt(() => sessionStorage.removeItem(name)),
  };
}
