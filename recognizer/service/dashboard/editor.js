// Plays one take back, to trim or delete it.

import { call, get } from "./api.js";
import { attempt, confirmed } from "./dialogs.js";
import { $, write } from "./dom.js";
import { Stage, TORSO } from "./stage.js";

export const IDLE = "none";
export const titleOf = (label) => (label === IDLE ? "Idle time" : label);
export const takePath = (name) => `teaching/takes/${encodeURIComponent(name)}`;

const SHORTEST = 0.3; // seconds that a trim must keep

const dialog = $("editor");
const stage = new Stage($("editor-stage"));
const sliders = { time: $("editor-time"), start: $("editor-start"), end: $("editor-end") };
let take = null; // with the `time` that is shown, and the `start` and `end` as edited
let playing = false;

function setPlaying(wanted) {
  playing = wanted;
  write($("editor-play"), playing ? "Pause" : "Play");
}

function show() {
  for (const [key, input] of Object.entries(sliders)) {
    input.value = key === "end" && take.end === take.seconds ? input.max : take[key];
    $("editor-trim").style.setProperty(`--${key}`, `${(100 * input.value) / input.max}%`);
  }
  write($("editor-now"), `${take.time.toFixed(2)} s`);
  write($("editor-kept"), `${take.start.toFixed(2)} – ${take.end.toFixed(2)} s`);
  const pose = take.poses[take.times.findLastIndex((time) => time <= take.time)];
  const label = take.start <= take.time && take.time <= take.end ? take.label : null;
  stage.show(pose ? [{ body: take.name, pose, position: pose[TORSO], label, joints: [] }] : []);
}

function play(before) {
  requestAnimationFrame((now) => {
    if (!dialog.open) return;
    if (playing) take.time += Math.max(now - before, 0) / 1000;
    if (playing && !(take.start <= take.time && take.time <= take.end)) take.time = take.start;
    show();
    play(now);
  });
}

/** Resolves when the editor closes. */
export async function edit(name) {
  take = { ...(await get(takePath(name))), time: 0 };
  write($("editor-title"), titleOf(take.label));
  write($("editor-name"), name);
  for (const input of Object.values(sliders)) {
    input.max = (Math.ceil(take.seconds / input.step) * input.step).toFixed(2);
  }
  setPlaying(true);
  dialog.showModal();
  show();
  play(performance.now());
  await new Promise((resolve) => (dialog.onclose = resolve));
}

for (const [key, input] of Object.entries(sliders)) {
  input.oninput = () => {
    const low = key === "end" ? take.start + SHORTEST : 0;
    const high = key === "start" ? take.end - SHORTEST : take.seconds;
    take.time = take[key] = Math.min(Math.max(input.valueAsNumber, low), high);
    setPlaying(false);
    show();
  };
}
$("editor-play").onclick = () => setPlaying(!playing);
$("editor-close").onclick = () => dialog.close();
$("editor-save").onclick = attempt(async () => {
  await call("PATCH", takePath(take.name), { start: take.start, end: take.end });
  dialog.close();
});
$("editor-delete").onclick = attempt(async () => {
  if (!(await confirmed(`Delete ${take.name} for good?`, "Delete"))) return;
  await call("DELETE", takePath(take.name));
  dialog.close();
});
