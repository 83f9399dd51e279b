// Draws one skeleton. A point is [x, y, pixels a metre], or null for a missing joint.

import { trace } from "./canvas.js";

const sided = (side, names) => names.map((name) => `${side}_${name}`);
const ARMS = ["left", "right"].map((side) => sided(side, ["shoulder", "elbow", "wrist"]));
const LEGS = ["left", "right"].map((side) => sided(side, ["hip", "knee", "ankle"]));
const TRUNK = ["neck", "left_shoulder", "left_hip", "right_hip", "right_shoulder"];
const JOINTS = ["head", "neck", "torso", ...ARMS.flat(), ...LEGS.flat()];
const [LIMB, HEAD, JOINT, GLOW] = [0.055, 0.1, 0.042, 0.11]; // metres

/** `pose` as points by joint name. */
export function projected(pose, project) {
  return Object.fromEntries(
    JOINTS.map((name, index) => [name, pose[index].includes(null) ? null : project(pose[index])]),
  );
}

function disc(pen, [x, y, scale], radius) {
  pen.beginPath();
  pen.arc(x, y, radius * scale, 0, 2 * Math.PI);
  pen.fill();
}

export function drawFigure(pen, points, colour) {
  if (!points.torso) return;
  const known = (names) => names.map((name) => points[name]).filter(Boolean);
  pen.fillStyle = pen.strokeStyle = colour;
  pen.lineWidth = LIMB * points.torso[2];
  trace(pen, known(TRUNK));
  pen.closePath();
  pen.globalAlpha = 0.22;
  pen.fill();
  pen.globalAlpha = 1;
  pen.stroke();
  trace(pen, ...[...LEGS, ...ARMS, ["neck", "head"]].map(known));
  pen.stroke();
  if (points.head) disc(pen, points.head, HEAD);
  for (const point of known([...ARMS, ...LEGS].flat())) disc(pen, point, JOINT);
}

export function lightJoints(pen, points, names, colour) {
  pen.fillStyle = colour;
  for (const point of names.map((name) => points[name]).filter(Boolean)) {
    pen.globalAlpha = 0.25;
    disc(pen, point, GLOW);
    pen.globalAlpha = 1;
    disc(pen, point, LIMB);
  }
}

/** The path of `joint` through `moments`, each of them points by name, fading with age. */
export function drawTrail(pen, moments, joint, colour) {
  const path = moments.map((points) => points[joint]).filter(Boolean);
  pen.strokeStyle = colour;
  pen.lineCap = "butt";
  for (let index = 1; index < path.length; index++) {
    pen.globalAlpha = 0.1 + (0.7 * index) / path.length;
    pen.lineWidth = Math.max(0.025 * path[index][2], 1.5);
    trace(pen, path.slice(index - 1, index + 1));
    pen.stroke();
  }
  pen.lineCap = "round";
  pen.globalAlpha = 1;
}
