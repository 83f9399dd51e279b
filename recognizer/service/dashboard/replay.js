// Pause, seek, speed and loop, when the watched source is a recording.

import { call } from "./api.js";
import { on } from "./daemon.js";
import { attempt } from "./dialogs.js";
import { $, clock, options, write } from "./dom.js";
import { slider } from "./slider.js";
import { watchedSource } from "./watching.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, "max"];
const STEERED = "recognizer-steered-run";
const HOLD_SECONDS = 10; // that a replay which was steered from here outlasts this page
const UNHEARD_SECONDS = 1.5; // that may pass between the last status and the daemon's end

let replay = null;
let run = null;

async function steer(change) {
  const { source } = { ...replay, ...change };
  sessionStorage.setItem(STEERED, run);
  const replays = await call("PATCH", "replay", { source, hold: HOLD_SECONDS, ...change });
  show(replays.find((each) => each.source === replay?.source) ?? replay);
}

export const playFrom = (position, source = replay.source) =>
  steer({ source, position, paused: false, ...(replay?.speed === "max" && { speed: 1 }) });

export const playAgain = () => playFrom(0);

/** Whether the recording was about to end when the daemon was last heard. */
export function wasEnding() {
  if (!replay || replay.loop || replay.paused) return false;
  const { speed, position, duration } = replay;
  return speed === "max" || position + speed * UNHEARD_SECONDS >= duration;
}

const showSpeeds = options($("replay-speed"));
const showPosition = slider(
  $("replay-position"),
  "change", // each seek ends the people's tracks, so a drag makes only one
  (position) => steer({ position: Math.min(position, replay.duration) }),
  (position) => {
    const text = `${clock(position)} / ${clock(replay.duration)}`;
    write($("replay-time"), ($("replay-position").ariaValueText = text));
  },
);

function show(now) {
  const speedChanged = now?.speed !== replay?.speed;
  replay = now;
  $("replay").hidden = !now;
  if (!now) return;
  write($("replay-pause"), now.paused ? "Play" : "Pause");
  $("replay-position").max = (Math.ceil(10 * now.duration) / 10).toFixed(1);
  showPosition(now.position);
  $("replay-loop").checked = now.loop;
  if (speedChanged) {
    const speeds = [...new Set([...SPEEDS, now.speed])];
    showSpeeds(speeds.map((speed) => [speed, speed === "max" ? "Max" : `${speed}×`]));
    $("replay-speed").value = now.speed;
  }
}

$("replay-pause").onclick = attempt(() => steer({ paused: !replay.paused }));
$("replay-loop").onchange = attempt(({ target }) => steer({ loop: target.checked }));
$("replay-speed").onchange = attempt(({ target }) => steer({ speed: +target.value || "max" }));
on("status", (status) => {
  run = status.run;
  $("replay").inert = false;
  show(watchedSource(status).replay);
});
on("offline", () => ($("replay").inert = true));
on("tick", () => {
  if (sessionStorage.getItem(STEERED) !== run) return;
  call("PATCH", "replay", { hold: HOLD_SECONDS }).catch(() => {}); // being offline is shown
});
