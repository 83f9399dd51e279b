// People on a floor, each under a tag that names what they are doing.

import { Camera } from "./camera.js";
import { blank, trace } from "./canvas.js";
import { el } from "./dom.js";
import { drawFigure, drawTrail, lightJoints, projected } from "./figure.js";
import { Tags } from "./tags.js";

export { TORSO } from "./camera.js";

const TRAIL = 14; // views
const MOST_TRAILED = 12; // people; in a larger crowd trails only hide them, and slow the page
const EASE = 0.05;
const FLOOR = { side: 8, near: 0, far: 7, tile: 0.5 }; // metres
const HEADROOM = 0.16; // metres between a head and its tag

function drawFloor({ pen, height, colours }, { project, floor }) {
  const fade = pen.createLinearGradient(0, project([0, floor, FLOOR.far])[1], 0, height);
  fade.addColorStop(0, `${colours.floor}00`);
  fade.addColorStop(1, `${colours.floor}70`);
  pen.strokeStyle = fade;
  const line = (...ends) => {
    trace(pen, ends.map(([x, z]) => project([x, floor, z])));
    pen.stroke();
  };
  for (let x = -FLOOR.side; x <= FLOOR.side; x += FLOOR.tile) line([x, FLOOR.near], [x, FLOOR.far]);
  for (let z = FLOOR.near; z <= FLOOR.far; z += FLOOR.tile) line([-FLOOR.side, z], [FLOOR.side, z]);
}

function drawShadow(pen, [x, y, scale], colour) {
  pen.fillStyle = `${colour}28`;
  pen.beginPath();
  pen.ellipse(x, y, 0.42 * scale, 0.13 * scale, 0, 0, 2 * Math.PI);
  pen.fill();
}

export class Stage {
  #canvas = el("canvas", { ariaHidden: true });
  #camera = new Camera();
  #past = new Map();
  #tags;

  /** `choose(body)` is called when a tag is pressed. Without it there are no tags. */
  constructor(element, choose) {
    const tags = el("div");
    element.append(this.#canvas, tags);
    this.#tags = choose && new Tags(tags, choose);
  }

  /**
   * `people` are as in a message of /live, and may be `untagged`. `chosen` is the body whose tag
   * is pressed. After a `jump` in time the camera does not glide.
   */
  show(people, chosen, jump = false) {
    const surface = blank(this.#canvas);
    const trailed = surface && people.length <= MOST_TRAILED;
    const earlier = (body) => (trailed && this.#past.get(body)?.slice(-TRAIL)) || [];
    this.#past = new Map(people.map(({ body, pose }) => [body, [...earlier(body), pose]]));
    if (!surface) return;
    const { pen, width, height, colours } = surface;
    this.#camera.aim(people.map((person) => person.pose), width, height, jump ? 1 : EASE);
    const { project, floor } = this.#camera;
    drawFloor(surface, this.#camera);
    for (const person of people.toSorted((a, b) => b.position[2] - a.position[2])) {
      const moments = this.#past.get(person.body).map((pose) => projected(pose, project));
      const colour = person.label === null ? colours.bone : colours.accent;
      drawShadow(pen, project(person.position.with(1, floor)), colour);
      drawFigure(pen, moments.at(-1), colour);
      for (const joint of person.joints) drawTrail(pen, moments, joint, colours.lit);
      lightJoints(pen, moments.at(-1), person.joints, colours.lit);
    }
    const tagged = people.filter(({ untagged }) => !untagged).map((person) => {
      const top = Math.max(...person.pose.map(([, y]) => y ?? -Infinity)) + HEADROOM;
      return { ...person, above: project(person.position.with(1, top)) };
    });
    pen.strokeStyle = colours.quiet;
    pen.lineWidth = 1;
    for (const line of this.#tags?.show(tagged, chosen, surface) ?? []) {
      trace(pen, line);
      pen.stroke();
    }
  }
}
