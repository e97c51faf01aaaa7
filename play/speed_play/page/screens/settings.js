// Every control with `data-setting` shows and changes that setting.

import { DATA } from "../data.js";
import { byId } from "../dom.js";
import { changeSettings, chosenRules, settings } from "../kept/settings.js";

const fields = /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("[data-setting]"));

for (const field of fields) {
  const name = `${field.dataset.setting}`;
  if (field.type === "text") field.oninput = () => changeSettings({ [name]: field.value });
  else if (field.type !== "checkbox")
    field.onclick = () => changeSettings({ [name]: JSON.parse(field.value) });
  // A house rule that is switched back is the page's own again.
  else
    field.onchange = () =>
      changeSettings({ [name]: field.checked === DATA.ruleSets.quick[name] ? null : field.checked });
}

byId("full-screen").hidden = !document.fullscreenEnabled;
byId("full-screen").onclick = () =>
  document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();

export function drawSettings() {
  const [stored, rules] = /** @type {Record<string, any>[]} */ ([settings, chosenRules()]);
  for (const field of fields) {
    const name = `${field.dataset.setting}`;
    if (field.type === "checkbox") field.checked = stored[name] ?? rules[name];
    else if (field.type !== "text")
      field.setAttribute("aria-pressed", `${JSON.parse(field.value) === stored[name]}`);
    else if (field.value !== stored[name]) field.value = stored[name];
  }
}
