// The takes by gesture, each with a picture of its movement.

import { call, get } from "./api.js";
import { Camera } from "./camera.js";
import { blank } from "./canvas.js";
import { asked, attempt, confirmed, notify } from "./dialogs.js";
import { $, counted, el, list, mention, options, write } from "./dom.js";
import { edit, IDLE, takePath, titleOf } from "./editor.js";
import { drawFigure, drawTrail, projected } from "./figure.js";

const TRACED = ["left_wrist", "right_wrist", "left_ankle", "right_ankle"];

let takes = [];
export const hasIdleTake = () => takes.some(({ label }) => label === IDLE);

/** The pose farthest from the first, with the paths of the hands and feet. */
function drawThumbnail(canvas, { poses, times, start, end }) {
  const surface = blank(canvas);
  const kept = poses.filter((_, index) => start <= times[index] && times[index] <= end);
  if (!surface || !kept.length) return;
  const { pen, width, height, colours } = surface;
  const first = kept[0].flat();
  const change = kept.map((pose) => Math.hypot(...pose.flat().map((at, i) => at - first[i])));
  const peak = change.indexOf(Math.max(...change));
  const camera = new Camera();
  camera.aim([kept[peak]], width, height, 1);
  const moments = kept.map((pose) => projected(pose, camera.project));
  drawFigure(pen, moments[peak], colours.bone);
  for (const joint of TRACED) drawTrail(pen, moments, joint, colours.lit);
}

// A picture is fetched when it scrolls into view, and drawn again when the theme changes.
const painters = new WeakMap();
const sight = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) if (isIntersecting) painters.get(target)();
});
const repaint = (canvas) => {
  sight.unobserve(canvas);
  sight.observe(canvas);
};
matchMedia("(prefers-color-scheme: dark)").onchange = () =>
  $("takes").querySelectorAll("canvas").forEach(repaint);

function makeTake({ name }) {
  const [canvas, length] = [el("canvas", { ariaHidden: true }), el("span.quiet.figures")];
  painters.set(canvas, attempt(async () => drawThumbnail(canvas, await get(takePath(name)))));
  const onclick = attempt(async () => {
    await edit(name);
    await refresh();
  });
  const title = el("bdi.cut", {}, name.replace(/\.skel$/, ""));
  const button = el("button", { onclick }, canvas, title, length);
  let drawn = "";
  const update = ({ start, end, seconds }) => {
    const whole = start === 0 && end === seconds;
    write(length, `${whole ? "" : `${(end - start).toFixed(1)} of `}${seconds.toFixed(1)} s`);
    const kept = `${start} ${end}`;
    if (kept !== drawn) repaint(canvas);
    drawn = kept;
  };
  return [el("li", {}, button), update];
}

async function changeGesture(method, label, body) {
  await call(method, `teaching/gestures/${encodeURIComponent(label)}`, body);
  await refresh();
  notify(takes.length ? "Train again, so that the model follows" : "The models still know it");
}

function rename(label) {
  const taken = (name) => name !== label && takes.some((take) => take.label === name);
  const effect = (name) => (taken(name) ? ["Merge", `“${name}” has takes already.`] : ["Rename", ""]);
  const use = (name) => changeGesture("PATCH", label, { label: name });
  return asked(`New name for “${label}”`, label, effect, use);
}

async function remove(label) {
  const question = `Delete all takes of “${titleOf(label)}” for good?`;
  if (await confirmed(question, "Delete")) await changeGesture("DELETE", label);
}

function makeGroup([label]) {
  const [count, members] = [el("span.quiet"), el("ul")];
  const show = list(members, ({ name, seconds }) => `${seconds}/${name}`, makeTake);
  const button = (selector, text, action) =>
    el(selector, { ariaLabel: `${text} ${titleOf(label)}`, onclick: attempt(() => action(label)) }, text);
  const renaming = label === IDLE ? [] : [button("button.slim", "Rename", rename)];
  const title = el("h3", {}, el("bdi", {}, titleOf(label)), count);
  const heading = el("header.row", {}, title, ...renaming, button("button.slim.danger", "Remove", remove));
  const update = ([, group]) => {
    write(count, counted(group.length, "take"));
    show(group);
  };
  return [el("section", {}, heading, members), update];
}

const showGroups = list($("takes"), ([label]) => label, makeGroup);
const suggest = options($("taught-labels"));

export async function refresh() {
  let problem = "";
  takes = await get("teaching/takes").catch((error) => {
    problem = error.message;
    return takes;
  });
  mention($("takes-problem"), problem);
  const groups = [...Map.groupBy(takes, ({ label }) => label)];
  const gestures = groups.filter(([label]) => label !== IDLE);
  showGroups([...gestures, ...groups.filter(([label]) => label === IDLE)]);
  suggest(gestures.map(([label]) => [label, label]));
  $("train-start").disabled = !takes.length;
}
