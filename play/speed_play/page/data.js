// All that the page takes from Python, which facts.py has written into it.

export const DATA = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @param {string} base64 */
export function bytesOf(base64) {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, place) => text.charCodeAt(place));
}

/** As Python's `str.format`. @param {string} template @param {Record<string, unknown>} values */
export function fill(template, values) {
  return template.replace(/\{(\w+)\}/g, (_, name) => `${values[name]}`);
}
