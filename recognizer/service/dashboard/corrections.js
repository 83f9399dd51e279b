// Lists a review's events, and edits one: its label, its ends, or that it did not happen.

import { call } from "./api.js";
import { attempt, notify } from "./dialogs.js";
import { $, clock, el, list, options, percent, write } from "./dom.js";
import { IDLE, takePath } from "./editor.js";
import { mark, now, onPlayer, play, seek } from "./player.js";
import { lay, onTimeline, reveal, showDraft } from "./timeline.js";

const [SHORTEST, LONGEST, MISSED] = [0.3, 120, 2]; // seconds of a correction
const AROUND = 0.75; // seconds played on either side
const PAGE = 100; // rows of the list

const fields = $("correction").elements;
const [showBodies, suggest] = [options(fields.body), options($("review-labels"))];
let review = null;
let items = [];
let draft = null;
let preferred = null; // the person whose tag or event was pressed last
let first = 0; // of the items that are listed
let reached = 0; // the page of the list that the position is in
let changed = async () => {};

/** `listener` is awaited after each correction that is saved or undone. */
export const onCorrected = (listener) => (changed = listener);

const length = ({ start, end }) => end - start;
const coincide = (a, b) =>
  a.body === b.body &&
  Math.min(a.end, b.end) - Math.max(a.start, b.start) >= Math.min(length(a), length(b)) / 2;

/** Whether the model sees what the correction says, and nothing else there. */
export function isMet(correction) {
  const seen = review.timeline.actions.filter((action) => coincide(action, correction));
  const right = seen.every(({ label }) => label === correction.label);
  return right && (seen.length > 0 || correction.label === IDLE);
}

function itemsOf({ timeline, corrections }) {
  const actions = timeline.actions.map((action) => {
    const correction = corrections.find((each) => coincide(each, action));
    const wrong = correction && correction.label !== action.label;
    const look = `action${wrong ? " overruled" : ""}`;
    const note = percent(action.confidence);
    return { ...action, key: action.action, look, text: action.label, note, correction };
  });
  const corrected = corrections.map((each) => {
    const text = each.label === IDLE ? "nothing" : each.label;
    return { ...each, key: each.take, look: "corrected", text, note: "your correction" };
  });
  return [...actions, ...corrected].sort((a, b) => a.start - b.start);
}

const showItems = list($("review-events"), ({ key }) => key, () => {
  const [time, name, note] = [el("span.quiet.figures"), el("bdi"), el("small.quiet")];
  const button = el("button", {}, time, name, note);
  const update = (item) => {
    button.className = item.look;
    button.ariaPressed = item.key === draft?.key;
    button.onclick = () => choose(item);
    write(time, clock(item.start));
    write(name, item.text);
    write(note, `Person ${item.body} · ${item.note}`);
  };
  return [el("li", {}, button), update];
});

function showList() {
  showItems(items.slice(first, first + PAGE));
  const last = Math.min(first + PAGE, items.length);
  write($("review-range"), `${first + 1} to ${last} of ${items.length}`);
  $("review-pages").hidden = items.length <= PAGE;
  $("review-earlier").disabled = first === 0;
  $("review-later").disabled = last === items.length;
}

function turnTo(index) {
  first = PAGE * Math.floor(Math.max(Math.min(index, items.length - 1), 0) / PAGE);
  showList();
}

function showEnds() {
  for (const end of ["start", "end"]) fields[end].value = draft[end].toFixed(2);
  showDraft(draft);
}

function edit(wanted) {
  draft = wanted;
  $("correction").hidden = !draft;
  $("correction-hint").hidden = Boolean(draft);
  showDraft(draft);
  mark((preferred = draft?.body ?? preferred));
  if (!draft) return showList();
  const { seconds, people } = review.timeline;
  draft.start = Math.max(Math.min(draft.start, seconds - SHORTEST), 0);
  draft.end = Math.min(Math.max(draft.end, draft.start + SHORTEST), draft.start + LONGEST, seconds);
  const present = people.filter(({ start, end }) => start <= draft.end && end >= draft.start);
  showBodies(present.map(({ body }) => [body, String(body)]));
  fields.body.value = draft.body;
  fields.label.value = draft.label === IDLE ? "" : draft.label;
  $("correction-body").hidden = present.length < 2;
  $("correction-undo").hidden = !draft.take;
  $("correction-false").hidden = draft.label === IDLE;
  showEnds();
  const index = items.findIndex(({ key }) => key === draft.key);
  turnTo(index < 0 ? first : index);
}

const playDraft = () => play(draft.start - AROUND, draft.end + AROUND);

/** An action that has been corrected is edited through its correction. */
function choose(item) {
  edit({ ...(item.correction ?? item), key: item.key });
  reveal({ ...draft, start: draft.start - AROUND, end: draft.end + AROUND });
  playDraft();
}

export function chooseAction(number) {
  choose(items.find(({ action }) => action === number));
}

function addMissed() {
  const { people, seconds } = review.timeline;
  const start = Math.max(Math.min(now(), seconds - MISSED), 0);
  const present = people.filter((person) => person.start <= start + MISSED && person.end >= start);
  if (!present.length) throw new Error("nobody is in view here; move to where the action begins");
  const { body } = present.find((person) => person.body === preferred) ?? present[0];
  edit({ body, label: "", start, end: start + MISSED });
  fields.label.focus();
}

function move(end, time) {
  if (!Number.isFinite(time)) return showEnds();
  const low = end === "end" ? draft.start + SHORTEST : 0;
  const high = end === "start" ? draft.end - SHORTEST : review.timeline.seconds;
  seek((draft[end] = Math.min(Math.max(time, low), high)));
  showEnds();
}

function assign(body) {
  mark((preferred = body));
  if (draft) edit({ ...draft, body, label: fields.label.value });
}

async function finish(words) {
  edit(null);
  await changed();
  notify(words);
  $(review.corrections.length ? "review-train" : "review-play").focus({ preventScroll: true });
}

async function save(label) {
  const { body, start, end, take: replaces } = draft;
  const wanted = { body, label, start, end, replaces };
  const { take } = await call("POST", `reviews/${review.id}/corrections`, wanted);
  await finish(`Saved as ${take}`);
}

/** `opened` is a finished review. `labels` are suggested, beside those of its corrections. */
export function show(opened, labels) {
  const same = opened.id === review?.id && opened.model === review.model;
  [review, items] = [opened, itemsOf(opened)];
  lay(opened.timeline, items);
  const known = new Set([...labels, ...opened.corrections.map(({ label }) => label)]);
  suggest([...known].filter((label) => label !== IDLE).map((label) => [label, label]));
  turnTo(same ? first : 0);
  if (!same) edit(null);
}

onTimeline({ choose, move });
onPlayer("person", assign);
onPlayer("time", (time) => {
  const page = Math.floor(Math.max(items.findLastIndex(({ start }) => start <= time), 0) / PAGE);
  if (reached !== (reached = page) && !draft) turnTo(PAGE * page);
});
fields.body.onchange = () => assign(Number(fields.body.value));
for (const end of ["start", "end"]) fields[end].onchange = () => move(end, fields[end].valueAsNumber);
$("correction").onsubmit = attempt(() => save(fields.label.value));
$("correction-false").onclick = attempt(() => save(IDLE));
$("correction-undo").onclick = attempt(async () => {
  await call("DELETE", takePath(draft.take));
  await finish("The correction is undone");
});
$("correction-play").onclick = playDraft;
$("correction-cancel").onclick = () => edit(null);
$("review-add").onclick = attempt(addMissed);
$("review-earlier").onclick = () => turnTo(first - PAGE);
$("review-later").onclick = () => turnTo(first + PAGE);
