// A canvas that is sharp on any screen, with the colours of the theme.

const COLOURS = ["accent", "bone", "floor", "lit", "quiet"];

/** Clears `canvas`. Returns its context, its size in CSS pixels and `colours`; null if hidden. */
export function blank(canvas) {
  if (canvas.closest("[hidden], dialog:not([open])")) return null; // known without a layout
  const { clientWidth: width, clientHeight: height } = canvas;
  if (!width) return null;
  const pixels = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) {
    [canvas.width, canvas.height] = pixels;
  }
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineCap = pen.lineJoin = "round";
  const style = getComputedStyle(canvas);
  const colours = Object.fromEntries(COLOURS.map((c) => [c, style.getPropertyValue(`--${c}`)]));
  return { pen, width, height, colours };
}

/** Begins a path of `lines`, each a list of points. */
export function trace(pen, ...lines) {
  pen.beginPath();
  for (const points of lines) {
    points.forEach(([x, y], index) => (index ? pen.lineTo(x, y) : pen.moveTo(x, y)));
  }
}
