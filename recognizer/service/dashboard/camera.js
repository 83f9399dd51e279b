// Looks from behind and above the sensor, and keeps everybody in the picture.
// Larger x is to the right, so that people see themselves as in a mirror.

const BEHIND = 3; // metres
const EYE = 2.1; // metres above the floor
const ANKLE = 0.07;
const ROOM = { reach: 0.8, below: 0.2, above: 2.3 }; // metres kept in view about each person
const EMPTY_SPOT = [0, 0, 2.5];
export const TORSO = 2;

export class Camera {
  #frame = null;
  #peopled = false;

  /** Moves the share `ease` of the way to where `poses` fit a picture of that size. */
  aim(poses, width, height, ease) {
    const whole = poses.filter((pose) => !pose[TORSO].includes(null));
    const heights = whole.flat().map(([, y]) => y ?? Infinity);
    const floor = heights.length ? Math.min(...heights) - ANKLE : (this.floor ?? 0);
    const spots = whole.length ? whole.map((pose) => pose[TORSO]) : [EMPTY_SPOT];
    const span = (low, high) => {
      const seen = (offset) => spots.map((spot) => offset(spot) / depth(spot[2]));
      return [Math.min(...seen(low)), Math.max(...seen(high))];
    };
    const [left, right] = span(([x]) => x - ROOM.reach, ([x]) => x + ROOM.reach);
    const [top, bottom] = span(() => EYE - ROOM.above, () => EYE + ROOM.below);
    const wanted = [floor, (left + right) / 2, (top + bottom) / 2, right - left, bottom - top];
    const from = this.#peopled ? this.#frame : wanted;
    this.#frame = from.map((value, index) => value + ease * (wanted[index] - value));
    this.#peopled = whole.length > 0;

    const [level, across, down, wide, tall] = this.#frame;
    const zoom = Math.min(width / wide, height / tall);
    this.floor = level;
    /** From metres to [x, y, pixels a metre]. */
    this.project = ([x, y, z]) => [
      width / 2 + zoom * (x / depth(z) - across),
      height / 2 + zoom * ((level + EYE - y) / depth(z) - down),
      zoom / depth(z),
    ];
  }
}

const depth = (z) => Math.max(z + BEHIND, 1);
