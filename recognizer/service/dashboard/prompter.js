// Fills the screen with what to do now, and beeps, for somebody who stands far from it.

import { $, write } from "./dom.js";
import { IDLE } from "./editor.js";
import { Stage } from "./stage.js";
import { onWatchedView } from "./watching.js";

const PITCHES = { countdown: 440, recording: 880, done: 660 }; // hertz
const BEEP_SECONDS = 0.15;

const dialog = $("prompter");
const stage = new Stage($("prompter-stage"));
let speaker = null;

function beep(frequency) {
  if (!frequency) return;
  speaker ??= new AudioContext();
  const end = speaker.currentTime + BEEP_SECONDS;
  const tone = new OscillatorNode(speaker, { frequency });
  const volume = new GainNode(speaker, { gain: 0.2 });
  volume.gain.setValueAtTime(0.2, speaker.currentTime).linearRampToValueAtTime(0, end);
  tone.connect(volume).connect(speaker.destination);
  tone.start();
  tone.stop(end);
}

/** [cue, hint] */
function words({ state, remaining, detail, plan }) {
  const idle = plan.label === IDLE;
  if (state === "waiting") return ["Step into view", ""];
  if (state === "done") return ["Done", "Now train"];
  if (state === "recording") return idle ? ["Relax", "No gestures now"] : ["Go", plan.label];
  const next = idle ? "Next: just stand" : `Ready: ${plan.label}`;
  return [String(Math.ceil(remaining)), detail ? "Again, and stay in view" : next];
}

/** `recording` is as in GET /teaching. */
export function prompt(recording) {
  const { state, remaining, saved, plan } = recording;
  const [cue, hint] = words(recording);
  if (cue !== $("prompter-cue").textContent) beep(PITCHES[state]);
  const count = plan.label === IDLE ? "Idle time" : `Take ${saved.length + 1} of ${plan.takes}`;
  write($("prompter-count"), state === "done" ? "" : count);
  write($("prompter-cue"), cue);
  write($("prompter-hint"), hint);
  $("prompter-progress").value = state === "recording" ? 1 - remaining / plan.seconds : 0;
  dialog.dataset.state = state;
  if (!dialog.open) dialog.showModal();
}

export const dismiss = () => dialog.close();

/** `stop` is called when the user asks for it, by the button or with Escape. */
export function onStop(stop) {
  $("prompter-stop").onclick = dialog.oncancel = (event) => {
    event.preventDefault();
    stop();
  };
}

onWatchedView(({ people }) => stage.show(people));
