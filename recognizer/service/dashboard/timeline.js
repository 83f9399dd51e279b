// A stretch of a review as bars: each person's postures and actions, and the corrections.

import { $, clock, el, list, write } from "./dom.js";
import { now, onPlayer, seek } from "./player.js";

const [HEAD, ROW, GAP] = [1.25, 1.9, 0.5]; // rem: a person's strip, a row of bars, between lanes
const STEPS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1200, 1800, 3600]; // seconds between two marks
const MARK_PIXELS = 70;
const LEAD = 0.2; // of the stretch, before the position when it moves on
const MOST_BARS = 300; // past which thin ones that nearly touch are drawn as one

const box = $("lanes");
let [seconds, from, span] = [0, 0, 1];
let [bars, lanes] = [[], new Map()];
let draft = null;
let dragging = false;
let handlers = {};

/** `choose(item)` when a bar is pressed; `move(end, time)` when the draft's `end` is dragged. */
export const onTimeline = (wanted) => (handlers = wanted);

/** For each span, the first row in which it overlaps none before it. */
function rowsOf(spans) {
  const [ends, rows] = [[], new Map()];
  for (const each of spans.toSorted((a, b) => a.start - b.start)) {
    const free = ends.findIndex((end) => end <= each.start);
    const row = free < 0 ? ends.length : free;
    ends[row] = each.end;
    rows.set(each, row);
  }
  return [rows, ends.length];
}

/** People who are never in view together share a lane. `items` are actions and corrections. */
export function lay({ seconds: whole, people, postures }, items) {
  const [laneOf, count] = rowsOf(people);
  const [itemsOf, posturesOf] = [items, postures].map((all) => Map.groupBy(all, ({ body }) => body));
  [seconds, bars, lanes] = [whole, [], new Map()];
  let top = 0;
  for (let lane = 0; lane < count; lane++) {
    const own = people.filter((person) => laneOf.get(person) === lane);
    const [rows, depth] = rowsOf(own.flatMap(({ body }) => itemsOf.get(body) ?? []));
    const height = HEAD + ROW * Math.max(depth, 1);
    for (const person of own) {
      const name = `Person ${person.body}`;
      lanes.set(person.body, { top, height });
      bars.push({ ...person, key: name, look: "person", text: name, top });
      for (const each of posturesOf.get(person.body) ?? []) {
        const [key, text] = [`${name} ${each.start} ${each.label}`, `${each.label} · ${name}`];
        bars.push({ ...each, key, look: `posture ${each.label}`, text, top });
      }
    }
    for (const [item, row] of rows) bars.push({ ...item, item, top: top + HEAD + ROW * row });
    top += height + GAP;
  }
  box.style.height = `${top}rem`;
  zoom();
}

const share = (time) => Math.min(Math.max((time - from) / span, 0), 1);
const at = (time) => `${100 * share(time)}%`;

function stretch(element, { start, end, top }) {
  const width = `${100 * (share(end) - share(start))}%`;
  Object.assign(element.style, { left: at(start), width, top: `${top}rem` });
}

const showBars = list($("bars"), ({ key }) => key, ({ item }) => {
  const bar = el(item ? "button" : "div", { tabIndex: -1 });
  const update = (each) => {
    bar.className = `span ${each.look}`;
    bar.onclick = item && (() => handlers.choose(each.item));
    write(bar, (bar.title = each.text));
    stretch(bar, each);
  };
  return [bar, update];
});

const showMarks = list($("ruler"), String, (time) => {
  const mark = el("span.figures", {}, clock(time));
  return [mark, () => (mark.style.left = at(time))];
});

/** Joins the bars of a row that the eye cannot tell apart. A joined one has no text or item. */
function joined(visible) {
  const [thin, kept, last] = [span / MOST_BARS, [], new Map()];
  for (const bar of visible) {
    const row = `${bar.top} ${bar.look}`;
    const run = last.get(row);
    if (bar.end - bar.start > 4 * thin) kept.push(bar);
    else if (run && bar.start - run.end < thin) {
      Object.assign(run, { key: `from ${run.first}`, end: bar.end, text: "", item: null });
    } else kept.push(last.set(row, { ...bar, first: bar.key }).get(row));
  }
  return kept;
}

function draw() {
  const visible = bars.filter(({ start, end }) => end >= from && start <= from + span);
  const step = STEPS.find((each) => (each / span) * innerWidth > 1.5 * MARK_PIXELS) ?? STEPS.at(-1);
  const marks = [];
  for (let time = Math.ceil(from / step) * step; time < from + span; time += step) marks.push(time);
  showBars(visible.length > MOST_BARS ? joined(visible) : visible);
  showMarks(marks);
  showDraft(draft);
  $("playhead").style.left = at(now());
}

function moveTo(time) {
  from = Math.max(Math.min(time - LEAD * span, seconds - span), 0);
  draw();
}

function zoom() {
  span = Math.min(Number($("review-zoom").value), seconds) || 1;
  moveTo(now() >= from && now() <= from + span ? from + LEAD * span : now());
}

/** The correction that is being edited, or null. */
export function showDraft(wanted) {
  draft = wanted;
  const lane = lanes.get(draft?.body);
  $("draft").hidden = !lane || draft.end < from || draft.start > from + span;
  if (!lane) return;
  stretch($("draft"), { ...draft, top: lane.top });
  $("draft").style.height = `${lane.height}rem`;
}

/** Brings all of `item` into the picture, if it fits. */
export function reveal({ start, end, body }) {
  if (start < from || end > from + span) moveTo(start);
  const scroller = box.parentNode;
  scroller.scrollTop = (box.offsetHeight * lanes.get(body).top) / parseFloat(box.style.height);
}

function timeAt({ clientX }) {
  const { left, width } = box.getBoundingClientRect();
  return from + span * Math.min(Math.max((clientX - left) / width, 0), 1);
}

$("timeline").onpointerdown = (event) => {
  if (event.target.closest("button") || event.offsetX > event.target.clientWidth) return;
  const { end } = event.target.dataset;
  const follow = (moved) => (end ? handlers.move(end, timeAt(moved)) : seek(timeAt(moved)));
  $("timeline").setPointerCapture(event.pointerId);
  [$("timeline").onpointermove, dragging] = [follow, true];
  if (!end) follow(event);
};
$("timeline").onlostpointercapture = () => ([$("timeline").onpointermove, dragging] = [null, false]);
$("review-zoom").onchange = zoom;
onPlayer("time", (time) => {
  if (!dragging && (time < from || time > from + span)) moveTo(time);
  $("playhead").style.left = at(time);
});
