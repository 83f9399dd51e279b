// Pause, seek, speed and loop, when the watched source is a recording.

import { call } from "./api.js";
import { on } from "./daemon.js";
import { attempt } from "./dialogs.js";
import { $, options, write } from "./dom.js";
import { slider } from "./slider.js";
import { watchedSource } from "./watching.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, "max"];

let replay = null;

const clock = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

async function steer(change) {
  const { source } = replay;
  const replays = await call("PATCH", "replay", { source, ...change });
  show(replays.find((each) => each.source === source) ?? replay);
}

const showSpeeds = options($("replay-speed"));
const showPosition = slider(
  $("replay-position"),
  (position) => steer({ position }),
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
  $("replay-position").max = now.duration;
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
on("status", (status) => show(watchedSource(status).replay));
