// A slider for a value that the daemon owns.

import { attempt } from "./dialogs.js";

const SETTLE_MS = 1200; // for which news that may predate a change is ignored

/**
 * Sends values at each event of `type`, one request at a time and always ending on the last.
 * Returns a function that shows the daemon's value, unless the user has the slider in hand.
 */
export function slider(input, type, send, describe) {
  let [held, sending, touched] = [false, false, -Infinity];
  input.onpointerdown = () => (held = true);
  input.onpointerup = input.onpointercancel = input.onblur = () => (held = false);
  input.oninput = () => describe(input.valueAsNumber);
  input.addEventListener(type, attempt(async () => {
    if (sending) return;
    sending = true;
    try {
      for (let sent; sent !== input.valueAsNumber; ) await send((sent = input.valueAsNumber));
    } finally {
      [sending, touched] = [false, performance.now()];
    }
  }));
  return (value) => {
    if (held || sending || performance.now() - touched < SETTLE_MS) return;
    input.value = value;
    describe(value);
  };
}
