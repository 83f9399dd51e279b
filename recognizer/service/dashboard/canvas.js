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

export function trace(pen, points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
}
