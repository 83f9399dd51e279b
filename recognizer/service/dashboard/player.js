// Plays a review's skeletons. They are fetched a few seconds at a time, as they are needed.

import { get } from "./api.js";
import { notify, sentence } from "./dialogs.js";
import { $, clock, write } from "./dom.js";
import { Stage, TORSO } from "./stage.js";

const PART_SECONDS = 4;
const KEPT_PARTS = 16;
const LOST_SECONDS = 0.75; // for which a pose stands if no other follows

const listeners = { time: [], person: [] };
const stage = new Stage($("review-stage"), (body) => tell("person", body));
const parts = new Map();
let review = null;
let [time, stopAt, chosen] = [0, null, null]; // it plays while there is a `stopAt`
let [fetching, scheduled, jumped, drawnAt] = [false, false, true, 0];

const tell = (type, news) => listeners[type].forEach((listener) => listener(news));
/** `time` is told whenever it is drawn, and `person` when a tag is pressed. */
export const onPlayer = (type, listener) => listeners[type].push(listener);
export const now = () => time;

/** One at a time, so that a drag along an hour asks only for where it ends. */
async function fetchPart(index) {
  const { id, timeline } = review;
  const start = index * PART_SECONDS;
  if (fetching || parts.has(index) || start > timeline.seconds) return;
  fetching = true;
  try {
    const query = `start=${start - LOST_SECONDS}&end=${start + PART_SECONDS}`;
    const moments = await get(`reviews/${id}/poses?${query}`);
    if (id === review?.id) parts.set(index, moments);
    if (parts.size > KEPT_PARTS) parts.delete(parts.keys().next().value);
    schedule();
  } catch (error) {
    pause();
    notify(sentence(error.message), "bad");
  } finally {
    fetching = false;
  }
}

function peopleIn(moments) {
  const moment = moments.findLast((each) => each.time <= time + 1e-3);
  if (!moment || time - moment.time > LOST_SECONDS) return [];
  const actions = review.timeline.actions.filter(({ start, end }) => start <= time && time <= end);
  return Object.entries(moment.poses)
    .filter(([, pose]) => !pose[TORSO].includes(null))
    .map(([number, pose]) => {
      const label = actions.findLast(({ body }) => body === Number(number))?.label ?? null;
      return { body: Number(number), pose, position: pose[TORSO], label, joints: [] };
    });
}

function draw(at) {
  scheduled = false;
  if (!review) return;
  if (location.hash !== "#review") pause();
  const part = () => Math.floor(time / PART_SECONDS);
  if (stopAt !== null && parts.has(part())) {
    const passed = Math.min(Math.max(at - drawnAt, 0) / 1000, LOST_SECONDS);
    time = Math.min(time + passed * Number($("review-speed").value), stopAt);
    if (time === stopAt) pause();
  }
  drawnAt = at;
  const ready = parts.has(part());
  if (ready) stage.show(peopleIn(parts.get(part())), chosen, jumped);
  jumped &&= !ready;
  $("review-stage").ariaBusy = !ready;
  if (!ready || stopAt !== null) fetchPart(part() + ready);
  $("review-position").value = time;
  const text = `${clock(time, 1)} / ${clock(review.timeline.seconds)}`;
  write($("review-time"), ($("review-position").ariaValueText = text));
  tell("time", time);
  if (stopAt !== null) schedule();
}

function schedule() {
  if (!scheduled) requestAnimationFrame(draw);
  scheduled = true;
}

function pause() {
  stopAt = null;
  write($("review-play"), "Play");
}

export function seek(wanted) {
  time = Math.min(Math.max(wanted, 0), review.timeline.seconds);
  jumped = true;
  pause();
  schedule();
}

export function play(from, to = Infinity) {
  seek(from);
  [stopAt, drawnAt] = [Math.min(to, review.timeline.seconds), performance.now()];
  write($("review-play"), "Pause");
}

/** Marks that person's tag. */
export function mark(body) {
  chosen = body;
  schedule();
}

/** `opened` is a finished review, or null. News of the same one keeps the position. */
export function load(opened) {
  const same = opened?.id === review?.id;
  review = opened;
  if (!same) parts.clear();
  if (!opened) return pause();
  $("review-position").max = opened.timeline.seconds;
  if (!same) seek(opened.timeline.people[0]?.start ?? 0);
  schedule();
}

$("review-play").onclick = () => {
  if (stopAt !== null) pause();
  else play(time < review.timeline.seconds ? time : 0);
};
$("review-position").oninput = ({ target }) => seek(target.valueAsNumber);
new ResizeObserver(schedule).observe($("review-stage"));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", schedule);
