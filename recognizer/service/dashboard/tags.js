// The tags over people's heads, placed so that none covers another.

import { el, list, write } from "./dom.js";

const MOST = 16;
const WORDY = 2; // people, up to whom a tag also says that nothing is known
const GAP = 3; // pixels
const STICKY = 0.7; // a tag keeps its place until another is that much nearer
// Where a tag may go, in its own widths across and heights down.
const SLOTS = [0, -1, -2, -3, 1, 2, 3, 4].flatMap((down) =>
  [0, -0.55, 0.55, -1.1, 1.1, -1.65, 1.65, -2.2, 2.2].map((across) => [across, down]),
);

const clamp = (value, high) => Math.max(Math.min(value, high), 0);
const apart = (a, b) =>
  a.x >= b.x + b.width || b.x >= a.x + a.width || a.y >= b.y + b.height || b.y >= a.y + a.height;

/** The free box that is nearest to standing on `[x, y]`, if there is one. */
function place([x, y], [width, height], stage, taken, before) {
  let best = null;
  SLOTS.forEach(([across, down], slot) => {
    const box = {
      x: clamp(x + (across - 0.5) * width, stage.width - width),
      y: clamp(y + (down - 1) * height, stage.height - height),
      width,
      height,
      slot,
    };
    const drop = box.y + height - y; // downwards it hides the person
    const distance = Math.hypot(box.x + width / 2 - x, drop > 0 ? 2.5 * drop : drop);
    box.cost = distance * (slot === before ? STICKY : 1);
    if (!(best?.cost <= box.cost) && taken.every((other) => apart(box, other))) best = box;
  });
  return best;
}

export class Tags {
  #tags = new Map();
  #slots = new Map();
  #parent;
  #show;

  /** `choose(body)` is called when a tag is pressed. */
  constructor(parent, choose) {
    this.#parent = parent;
    this.#show = list(parent, ({ body }) => body, ({ body }) => {
      const [name, label] = [el("small", {}, `Person ${body}`), el("bdi.cut")];
      const tag = el("button.tag", { type: "button", onclick: () => choose(body) }, name, label);
      const update = (now) => {
        write(label, now.label ?? (now.wordy ? "nothing known" : ""));
        tag.classList.toggle("acting", now.label !== null);
        tag.ariaPressed = now.chosen;
        this.#tags.set(body, tag);
      };
      return [tag, update];
    });
  }

  /**
   * Each of `people` has a point `above` the head. Where room is short, whoever is chosen or acts
   * goes first. Returns a line from each tag to its point.
   */
  show(people, chosen, stage) {
    const rank = ({ body, label }) => 2 * (body === chosen) + (label !== null);
    const first = people.toSorted((a, b) => rank(b) - rank(a)).slice(0, MOST);
    const wordy = people.length <= WORDY;
    this.#parent.classList.toggle("crowd", !wordy);
    this.#tags.clear();
    const kept = people.filter((person) => first.includes(person));
    this.#show(kept.map((person) => ({ ...person, wordy, chosen: person.body === chosen })));

    const tags = first.map(({ body }) => this.#tags.get(body));
    const sizes = tags.map((tag) => [tag.offsetWidth + GAP, tag.offsetHeight + GAP]);
    const [taken, lines, before] = [[], [], this.#slots];
    this.#slots = new Map();
    first.forEach(({ body, above }, index) => {
      const box = place(above, sizes[index], stage, taken, before.get(body));
      tags[index].style.visibility = box ? "" : "hidden";
      if (!box) return;
      tags[index].style.translate = `${box.x}px ${box.y}px`;
      this.#slots.set(body, box.slot);
      taken.push(box);
      lines.push([[box.x + box.width / 2, box.y + box.height - GAP], above]);
    });
    return lines;
  }
}
