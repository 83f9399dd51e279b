// Which source and which person the page is looking at.

import { on } from "./daemon.js";

/** The wishes are the user's. Where one cannot be met, the first that there is stands in. */
export const wish = { source: null, body: null };

export const watchedSource = ({ sources }) =>
  sources.find(({ source }) => source === wish.source) ?? sources[0];

/** Calls `listener` with each view, cut down to the watched source, and with its `person`. */
export function onWatchedView(listener) {
  let source = null;
  on("status", (status) => (source = watchedSource(status).source));
  on("view", (view) => {
    const people = view.people.filter((person) => person.source === source);
    const person = people.find(({ body }) => body === wish.body) ?? people[0];
    listener({ ...view, people, person });
  });
}
