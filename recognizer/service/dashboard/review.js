// Opens a recording, a video or the last seconds for review, and trains on the corrections.

import { call, get } from "./api.js";
import * as corrections from "./corrections.js";
import { on } from "./daemon.js";
import { attempt, sentence } from "./dialogs.js";
import { $, counted, el, list, mention, write } from "./dom.js";
import { activate } from "./models.js";
import * as player from "./player.js";
import { follow, onTeaching, underWay } from "./teaching.js";

const KEPT = "recognizer-review"; // so that a reload comes back to it
const POLL_MS = 100;
const CLOSED = "The daemon no longer holds that review. Its corrections are safe among the takes.";

const showWarnings = list($("review-warnings"), String, (warning) => [el("li", {}, warning)]);
let review = null;
let model = null;
let file = null; // the latest, to be read again with other options
let training = null; // the name of the model that this page is waiting for
let turn = 0; // rises with each opening, so that an earlier one stops

function showProgress(stage, fraction) {
  $("review-progress").hidden = !stage;
  write($("review-stage-name"), stage ?? "");
  if (fraction) $("review-fraction").value = fraction;
  else $("review-fraction").removeAttribute("value");
}

function show(now) {
  review = now;
  const shown = now?.timeline.people.length > 0;
  if (now) sessionStorage.setItem(KEPT, now.id);
  else sessionStorage.removeItem(KEPT);
  write($("review-title"), now?.name ?? "Review");
  mention($("review-model"), shown ? `as ${now.model} sees it` : "");
  mention($("review-problem"), sentence(now?.detail ?? ""));
  showProgress(now?.state === "running" ? now.stage : null, now?.fraction);
  $("review-options").hidden = !(file && now?.state === "failed");
  $("review-welcome").hidden = Boolean(now);
  $("review-close").hidden = !now;
  for (const part of document.querySelectorAll(".reviewing")) part.hidden = !shown;
  player.load(shown ? now : null);
  if (!shown) return;
  corrections.show(now, model.labels);
  const count = now.corrections.length;
  write($("review-train"), count ? `Train on ${counted(count, "correction")}` : "Train");
  $("review-train").disabled = !count || Boolean(training);
}

/** Shows the review that `request` gives until it is finished. False if another took its place. */
async function track(request) {
  const own = ++turn;
  let now = await request;
  while (own === turn) {
    show(now);
    if (now.state !== "running") return true;
    await new Promise((resume) => setTimeout(resume, POLL_MS));
    const broken = ({ message }) => ({ ...now, state: "failed", detail: message });
    now = await get(`reviews/${now.id}`).catch(broken);
  }
  return false;
}

async function close() {
  const { id } = review ?? {};
  turn++;
  $("review-result").hidden = true;
  show(null);
  if (id) await call("DELETE", `reviews/${id}`);
}

async function openFile(chosen, hints = []) {
  await close();
  file = chosen;
  showProgress(`Sending ${file.name}`);
  const query = new URLSearchParams([["name", file.name], ...hints]);
  await track(call("POST", `reviews?${query}`, file)).finally(() => review || showProgress(null));
}

/** `wanted` names a recent `action`, or a `source` whose last minute is shown. */
export async function openRecent(wanted) {
  const opened = await call("POST", "reviews/recent", wanted);
  await close();
  file = null;
  location.hash = "#review";
  await track(opened);
  if (wanted.action) corrections.chooseAction(wanted.action);
  else player.seek(opened.timeline.seconds - 5);
}

export async function refresh() {
  const [id, own] = [sessionStorage.getItem(KEPT), turn];
  if (!id || !model || review?.state === "running") return;
  try {
    const now = await get(`reviews/${id}`);
    if (own === turn) await track(now);
  } catch (error) {
    if (error.status !== 404) throw error;
    if (own !== turn) return;
    show(null);
    mention($("review-problem"), CLOSED);
  }
}

/** Uses the new model, and shows what it makes of the same frames. */
async function useTrained({ name, warnings }) {
  await activate({ name });
  if (!review || !(await track(call("POST", `reviews/${review.id}/analysis`)))) return;
  if (review.state === "failed") return;
  const [met, all] = [review.corrections.filter(corrections.isMet), review.corrections];
  write($("review-result-title"), `${name} is in use`);
  write($("review-result-summary"), `It agrees with ${met.length} of ${counted(all.length, "correction")}.`);
  showWarnings([...new Set(warnings)]);
  $("review-result").hidden = false;
}

onTeaching(({ training: now }) => {
  if (!training) return;
  if (underWay(now)) return showProgress(now.stage, now.fraction);
  training = null;
  show(review);
  if (now?.state === "done") return attempt(() => useTrained(now))();
  mention($("review-problem"), sentence(now?.detail || "the training was stopped; train again"));
});

$("review-train").onclick = attempt(async () => {
  const eitherHand = Boolean(model.about.taught && model.about.either_hand);
  const { name } = await call("POST", "teaching/training", { either_hand: eitherHand });
  await follow(); // so that no news of the training before is still on its way
  training = name;
  $("review-result").hidden = true;
  show(review);
  follow();
});
$("review-open").onclick = () => $("review-file").click();
$("review-file").onchange = attempt(async ({ target }) => {
  const [chosen] = target.files;
  target.value = "";
  if (chosen) await openFile(chosen);
});
$("review-options").onsubmit = attempt(({ target }) =>
  openFile(file, [...new FormData(target)].filter(([, value]) => value)),
);
$("review-close").onclick = attempt(close);
corrections.onCorrected(refresh);
on("model", (now) => (model = now));
on("run", () => location.hash === "#review" && attempt(refresh)());
