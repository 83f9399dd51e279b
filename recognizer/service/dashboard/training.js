// Starts a training, shows its progress and its result, and switches to the new model.

import { call } from "./api.js";
import { on } from "./daemon.js";
import { attempt, sentence } from "./dialogs.js";
import { $, counted, el, list, mention, write } from "./dom.js";
import { activate } from "./models.js";
import { follow, onTeaching, underWay } from "./teaching.js";

const fields = $("train").elements;
const showWarnings = list($("warnings"), String, (warning) => [el("li", {}, warning)]);
let latest = null;
let active = null;
let interrupted = false;

function showResult({ name, examples, warnings, extends: base }) {
  const learned = Object.entries(examples).map(
    ([label, count]) => `${label} from ${counted(count, "take")}`,
  );
  write($("result-title"), `${name} is ${name === active ? "in use" : "ready"}`);
  const what = learned.join(", ") || "what to ignore";
  write($("result-summary"), `Learned ${what}${base ? `, on top of ${base}` : ""}.`);
  showWarnings([...new Set(warnings)]);
  $("result-use").hidden = name === active;
}

onTeaching(({ training }) => {
  const wasRunning = underWay(latest);
  interrupted = !training && (interrupted || wasRunning);
  latest = training;
  $("training").hidden = !underWay(training);
  $("result").hidden = training?.state !== "done";
  const restart = "The daemon restarted during the training. Your takes are safe: train again.";
  mention($("training-problem"), interrupted ? restart : sentence(training?.detail ?? ""));
  if (underWay(training)) {
    write($("training-stage"), training.stage);
    $("training-progress").value = training.fraction;
  } else if (training?.state === "done") {
    showResult(training);
    if (wasRunning && $("train").contains(document.activeElement)) $("result-use").focus();
  }
});

$("train").onsubmit = attempt(async () => {
  await call("POST", "teaching/training", {
    name: fields.model.value.trim() || null,
    extend: fields.start.value === "extend",
    either_hand: fields.eitherHand.checked,
  });
  fields.model.value = "";
  await follow();
});
$("training-cancel").onclick = attempt(async () => {
  await call("DELETE", "teaching/training");
  $("train-start").focus();
});
$("result-use").onclick = attempt(async () => {
  await activate(latest);
  location.hash = "#live";
});
on("model", ({ name }) => write($("extend-name"), (active = name)));
