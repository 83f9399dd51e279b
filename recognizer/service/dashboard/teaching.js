// Follows GET /teaching: closely while something is under way, and else at leisure.

import { get } from "./api.js";
import { on } from "./daemon.js";

const CLOSE_MS = 80;
const UNDER_WAY = ["waiting", "countdown", "recording", "running"];

const listeners = [];
let following = Promise.resolve();
let soon = null;

export const underWay = (job) => UNDER_WAY.includes(job?.state);
export const onTeaching = (listener) => listeners.push(listener);

async function look() {
  const teaching = await get("teaching").catch(() => null); // being offline is shown elsewhere
  if (!teaching) return;
  for (const listener of listeners) listener(teaching);
  clearTimeout(soon);
  if ([teaching.recording, teaching.training].some(underWay)) soon = setTimeout(follow, CLOSE_MS);
}

/** Looks once more. Looks take turns, so that old news never follows new. */
export const follow = () => (following = following.then(look, look));

on("status", () => ["#teach", "#review"].includes(location.hash) && follow());
