// Opens the page where its address, or the player's last visit, says.

import { DATA } from "../data.js";
import { byId } from "../dom.js";
import { gameOfThisTab } from "../kept/games.js";
import { gameInAddress, lookAt, putInAddress, seatShelf, tellOfLeaving } from "../remote/address.js";
import { isDialogOpen } from "./dialogs.js";
import { offerChallenge } from "./offers.js";
import { CHALLENGE_MARK } from "./sharing.js";
import { holdSeat, isAtMenu, join, seat, showMenu, takeUpSavedGame } from "./ways.js";

/** The game to which a link has invited this person, until they answer. */
export let invitation = "";

export function acceptInvitation() {
  join(invitation, () => {
    invitation = "";
  });
}

export function declineInvitation(notice = "") {
  if (gameInAddress() === invitation) putInAddress("");
  invitation = "";
  showMenu(notice);
}

/** A dead link says so before anyone has typed a name. */
async function followInvitation() {
  const { state, text } = await lookAt(invitation);
  if (!invitation) return;
  if (state === "yours") acceptInvitation();
  else if (state === "open") byId("invited-by").textContent = text;
  else declineInvitation(text);
}

/** The seat that this person still has waits behind the menu, so that it is not left without a word.
 * @param {string} game */
async function takeUpLastSeat(game) {
  const before = seat;
  const { state } = await lookAt(game);
  if (state === "yours" && seat === before && isAtMenu() && !isDialogOpen()) holdSeat(game);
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
    invitation = game;
    takeUpSavedGame(game ? null : gameOfThisTab.get());
    // With no answer the menu stays as it is, and Join goes on trying.
    if (game) followInvitation().catch(() => {});
    if (last) takeUpLastSeat(last).catch(() => {});
  }
  if (DATA.home !== "file") tellOfLeaving();
  followChallenge();
  addEventListener("hashchange", followChallenge);
}
