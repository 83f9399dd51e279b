// Fills the screen with what to do now, and beeps, for somebody who stands far from it.

import { on } from "./daemon.js";
import { sentence } from "./dialogs.js";
import { $, mention, write } from "./dom.js";
import { IDLE } from "./editor.js";
import { Stage } from "./stage.js";
import { onWatchedView } from "./watching.js";

const PITCHES = { countdown: 440, recording: 880, done: 660, failed: 220 }; // hertz
const BEEP_SECONDS = 0.15;

const dialog = $("prompter");
const stage = new Stage($("prompter-stage"), () => {});
let speaker = null;
let shown = null;
let crowded = false;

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

/** [cue, hint]. Idle time that was asked for by itself is for the movement that fools the model. */
function words({ state, remaining, label, plan }) {
  if (state === "waiting") return ["Wait", "Step into view"];
  if (state === "failed") return ["Stopped", ""];
  if (state === "done") return ["Done", "Now train"];
  const count = String(Math.ceil(remaining));
  if (label !== IDLE) return state === "recording" ? ["Go", label] : [count, `Ready: ${label}`];
  if (plan.label === IDLE) return [state === "recording" ? "Go" : count, "Do what it should ignore"];
  return state === "recording" ? ["Relax", "No gestures now"] : [count, "Next: just stand"];
}

/** Before a first take of a gesture, nobody can tell yet which of several will do it. */
const isUndecided = ({ state, label, chosen }) =>
  crowded && !chosen && label !== IDLE && state === "countdown";

function claimWords(recording) {
  const { state, body } = recording;
  if (!crowded || !["countdown", "waiting"].includes(state)) return "";
  if (isUndecided(recording)) return "Whoever moves is recorded, or holds a hand above the head now";
  return `${body ? "Not you" : "Here already"}? Hold a hand above your head`;
}

/** `recording` is as in GET /teaching. */
export function prompt(recording) {
  const { state, remaining, seconds, label, saved, plan, detail } = (shown = recording);
  const [cue, hint] = words(recording);
  if (cue !== $("prompter-cue").textContent) beep(PITCHES[state]);
  const over = state === "done" || state === "failed";
  const count = label === IDLE ? "Idle time" : `Take ${saved.length + 1} of ${plan.takes}`;
  write($("prompter-count"), over ? "" : count);
  write($("prompter-cue"), cue);
  write($("prompter-hint"), state === "waiting" && detail.includes("sensor") ? "" : hint);
  mention($("prompter-detail"), state === "recording" ? "" : sentence(detail));
  mention($("prompter-claim"), claimWords(recording));
  write($("prompter-stop").firstChild, over ? "Close " : "Stop ");
  $("prompter-progress").value = state === "recording" ? 1 - remaining / seconds : 0;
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

onWatchedView(({ people }) => {
  if (!dialog.open) return;
  crowded = people.some(({ body }) => body !== shown.body);
  const marked = shown.state === "failed" || isUndecided(shown) ? null : shown.body;
  const sure = shown.chosen || !crowded;
  const label = shown.state === "done" ? "Recorded" : `Recording${sure ? "" : "?"}`;
  const mark = (person) =>
    person.body === marked
      ? { ...person, label, joints: [] }
      : { ...person, label: null, joints: [], untagged: true };
  stage.show(people.map(mark));
});
on("offline", () => stage.show([]));
