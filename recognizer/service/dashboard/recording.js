// Starts takes, and leads through them: the gesture, and then idle time if there is none yet.

import { call } from "./api.js";
import { on } from "./daemon.js";
import { attempt, notify, sentence } from "./dialogs.js";
import { $, options, write } from "./dom.js";
import { IDLE } from "./editor.js";
import { dismiss, onStop, prompt } from "./prompter.js";
import { hasIdleTake, refresh } from "./takes.js";
import { follow, onTeaching, underWay } from "./teaching.js";
import { watchedSource, wish } from "./watching.js";

const IDLE_TAKE = { label: IDLE, takes: 1, seconds: 8 };
const FAREWELL_MS = 1500;

const fields = $("record").elements;
let leading = false; // whether the prompter shows a recording that has not been wound up
let ours = false; // whether this page started it
let seenTakes = ""; // a brief recording by another client can pass between two looks

async function record(plan) {
  await call("POST", "teaching/recording", {
    countdown: fields.countdown.valueAsNumber,
    source: fields.source.value || null,
    body: Number(fields.body.value) || null,
    ...plan,
  });
  await follow(); // so that no news of the recording before is still on its way
  leading = ours = true;
  follow();
}

async function windUp(recording) {
  const { state, plan, detail } = recording;
  const [done, goOn] = [state === "done", ours];
  leading = ours = false;
  await refresh();
  if (done && goOn && !hasIdleTake()) {
    const { source, body, pause } = plan;
    return record({ ...IDLE_TAKE, source, body, countdown: pause }).catch((error) => {
      dismiss();
      throw error;
    });
  }
  if (done) {
    prompt(recording);
    await new Promise((resume) => setTimeout(resume, FAREWELL_MS));
  }
  if (leading) return;
  dismiss();
  if (done) $("train-start").focus();
  if (detail) notify(sentence(detail), "bad");
}

onTeaching(({ folder, recording }) => {
  write($("takes-folder"), folder);
  if (underWay(recording)) {
    leading = true;
    prompt(recording);
  } else if (leading) attempt(() => windUp(recording ?? { state: "cancelled" }))();
  else if (String(recording?.saved) !== seenTakes) {
    seenTakes = String(recording?.saved);
    refresh();
  }
});

onStop(attempt(async () => {
  ours = false;
  await call("DELETE", "teaching/recording").finally(dismiss);
}));
$("record").onsubmit = attempt(() =>
  record({
    label: fields.label.value,
    takes: fields.takes.valueAsNumber,
    seconds: fields.seconds.valueAsNumber,
  }),
);
$("record-idle").onclick = attempt(() => record(IDLE_TAKE));

const [showSources, showBodies] = [options(fields.source), options(fields.body)];
fields.source.onchange = () => (wish.source = fields.source.value);
on("status", (status) => {
  const { source, people } = watchedSource(status);
  showSources(status.sources.map((each) => [each.source, each.source]));
  if (fields.source.value !== source) fields.source.value = source;
  const bodies = people.map(({ body }) => [body, `Person ${body}`]);
  showBodies([["", "Whoever does the gesture"], ...bodies]);
  $("teach-source").hidden = status.sources.length < 2;
  $("teach-body").hidden = people.length < 2 && !fields.body.value;
});
on("offline", dismiss);
