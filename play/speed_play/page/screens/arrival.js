// Opens the page where its address, or the player's last visit, says.

import { DATA } from "../data.js";
import { byId } from "../dom.js";
import { gameOfThisTab } from "../kept/games.js";
import { gameInAddress, lookAt, putInAddress, seatShelf } from "../remote/address.js";
import { isDialogOpen } from "./dialogs.js";
import { offerChallenge } from "./offers.js";
import { CHALLENGE_MARK } from "./sharing.js";
import { join, seat, showMenu, takeUpSavedGame } from "./ways.js";

export function isInvited() {
  return Boolean(gameInAddress()) && (!seat || seat.local !== null);
}

export function declineInvitation(notice = "") {
  putInAddress("");
  showMenu(notice);
}

/** A dead link says so before anyone has typed a name. @param {string} game */
async function followInvitation(game) {
  const { state, text } = await lookAt(game);
  if (!isInvited()) return;
  if (state === "yours") join(game);
  else if (state === "open") byId("invited-by").textContent = text;
  else declineInvitation(text);
}

/** For whoever closed the tab, and has no link to it. @param {string} game */
async function offerLastSeat(game) {
  const { state, text } = await lookAt(game);
  if (state !== "yours" || seatShelf.read().game !== game || gameInAddress()) return;
  Object.assign(byId("last-seat"), { hidden: false, textContent: text, onclick: () => join(game) });
}

function followChallenge() {
  if (!location.hash.startsWith(CHALLENGE_MARK)) return;
  if (DATA.home === "study") showMenu("This server plays no challenges.");
  else offerChallenge(location.hash.slice(CHALLENGE_MARK.length));
  // The code stays in the address while it is on offer, so that a reload does not lose it.
  const drop = () => {
    if (isDialogOpen()) return;
    history.replaceState(history.state, "", location.href.split("#")[0]);
    removeEventListener("covering", drop);
  };
  addEventListener("covering", drop);
}

export function arrive() {
  const [game, last] = [gameInAddress(), DATA.home === "file" ? "" : seatShelf.read().game];
  if (game && game === last) join(game);
  else {
    takeUpSavedGame(game ? null : gameOfThisTab.get());
    // With no answer the menu stays as it is, and Join goes on trying.
    if (game || last) (game ? followInvitation(game) : offerLastSeat(last)).catch(() => {});
  }
  followChallenge();
  addEventListener("hashchange", followChallenge);
}
