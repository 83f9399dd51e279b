// Starts takes, and leads through them: the gesture, and then idle time if there is none yet.

import { call } from "./api.js";
import { on } from "./daemon.js";
import { attempt, sentence } from "./dialogs.js";
import { $, counted, mention, options, write } from "./dom.js";
import { IDLE } from "./editor.js";
import { dismiss, onStop, prompt } from "./prompter.js";
import { hasIdleTake, refresh } from "./takes.js";
import { follow, onTeaching, underWay } from "./teaching.js";
import { watchedSource, wish } from "./watching.js";

const IDLE_SECONDS = 8;
const FAREWELL_MS = 1500;

const fields = $("record").elements;
let leading = null; // the recording that the prompter shows, until it has been wound up
let seenTakes = ""; // a brief recording by another client can pass between two looks
let named = null; // the person who was chosen by hand

async function record(plan) {
  const started = await call("POST", "teaching/recording", {
    countdown: fields.countdown.valueAsNumber,
    source: fields.source.value || null,
    body: named,
    ...plan,
  });
  await follow(); // so that no news of the recording before is still on its way
  leading ??= started;
  follow();
}

/** Stays on the screen, since the performer may be far from it. */
function fail(recording, cause) {
  const kept = recording.saved.length;
  const detail = `${sentence(cause)}. ${kept ? `${counted(kept, "take")} kept` : "Nothing was saved"}.`;
  prompt({ ...recording, state: "failed", detail });
  mention($("record-problem"), `The recording broke off. ${detail}`);
}

async function windUp(recording) {
  leading = null;
  if (named && recording.chosen) named = recording.body; // who has a new number after coming back
  await refresh();
  if (recording.state === "failed") return fail(recording, recording.detail);
  if (recording.state === "done") {
    prompt(recording);
    await new Promise((resume) => setTimeout(resume, FAREWELL_MS));
  }
  if (leading) return;
  dismiss();
  if (recording.state === "done") $("train-start").focus();
}

onTeaching(({ folder, recording }) => {
  write($("takes-folder"), folder);
  if (underWay(recording)) {
    prompt((leading = recording));
    mention($("record-problem"), "");
  } else if (leading) {
    windUp(recording ?? { ...leading, state: "failed", detail: "the daemon was restarted" });
  } else if (String(recording?.saved) !== seenTakes) {
    seenTakes = String(recording?.saved);
    refresh();
  }
});

onStop(attempt(async () => {
  if (leading && !document.body.classList.contains("offline")) {
    await call("DELETE", "teaching/recording").finally(dismiss);
  }
  dismiss();
}));
$("record").onsubmit = attempt(() =>
  record({
    label: fields.label.value,
    takes: fields.takes.valueAsNumber,
    seconds: fields.seconds.valueAsNumber,
    idle: hasIdleTake() || fields.label.value.trim().toLowerCase() === IDLE ? 0 : IDLE_SECONDS,
  }),
);
$("record-idle").onclick = attempt(
  () => fields.countdown.reportValidity() && record({ label: IDLE, takes: 1, seconds: IDLE_SECONDS }),
);

const [showSources, showBodies] = [options(fields.source), options(fields.body)];
fields.source.onchange = () => ([wish.source, named] = [fields.source.value, null]);
fields.body.onchange = () => (named = Number(fields.body.value) || null);
on("status", (status) => {
  const { source, people } = watchedSource(status);
  showSources(status.sources.map((each) => [each.source, each.source]));
  if (fields.source.value !== source) fields.source.value = source;
  const bodies = people.map(({ body }) => [body, `Person ${body}`]);
  if (named && !people.some(({ body }) => body === named)) {
    bodies.unshift([named, `Person ${named}, or whoever comes in next`]);
  }
  showBodies([["", "Whoever does the gesture"], ...bodies]);
  if (fields.body.value !== String(named ?? "")) fields.body.value = named ?? "";
  $("teach-source").hidden = status.sources.length < 2;
  $("teach-body").hidden = people.length < 2 && !named;
});
on("run", () => (named = null));
on("offline", () => {
  if (leading && $("prompter").open) fail(leading, "the daemon does not answer");
});
