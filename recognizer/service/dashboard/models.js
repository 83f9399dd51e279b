// Lists, uploads, downloads, activates and deletes models, and rolls back.

import { call, get, getFile } from "./api.js";
import { on, refreshModel } from "./daemon.js";
import { asked, attempt, confirmed, notify } from "./dialogs.js";
import { $, el, list, mention } from "./dom.js";

const SUFFIX = ".safetensors";
const DATE = { dateStyle: "medium", timeStyle: "short" };
const KEEP_DOWNLOAD_MS = 60_000;

const path = (name) => `models/${encodeURIComponent(name)}`;

async function swap(method, route, body) {
  const { name } = await call(method, route, body);
  await Promise.all([refreshModel(), refresh()]);
  notify(`Now using ${name}`);
}

export const activate = ({ name, digest }) => swap("PUT", "model", { name, digest });

async function download({ name, stored, digest }) {
  const href = URL.createObjectURL(await getFile(path(name) + (stored ? "" : `?digest=${digest}`)));
  el("a", { href, download: name + SUFFIX }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
}

async function remove({ name }) {
  if (!(await confirmed(`Delete the model “${name}” for good?`, "Delete"))) return;
  await call("DELETE", path(name));
  await Promise.all([refreshModel(), refresh()]);
  $("upload").focus();
}

async function upload(file) {
  const models = (await get("models")).filter(({ stored, shipped }) => stored && !shipped);
  const clash = (name) => models.find((each) => each.name.toLowerCase() === name.toLowerCase());
  const effect = (name) => {
    if (!clash(name)) return ["Upload", ""];
    return clash(name).active
      ? ["Replace and use", "The model in use has that name, and is replaced."]
      : ["Replace", "A model has that name, and is replaced."];
  };
  // A browser saves a second download as "name (1)", which is no model's name.
  const proposed = file.name.replace(/\.safetensors$/i, "").replace(/[()]/g, "");
  await asked("Name of the model", proposed, effect, async (name) => {
    const stored = await call("PUT", path(name), file);
    if (clash(name)?.active) return activate(stored);
    await refresh();
    notify(`Uploaded ${stored.name}`);
  });
}

function makeModel(model) {
  const { name, shipped, stored, method, labels, bytes, modified, error } = model;
  const button = (selector, text, action) =>
    el(selector, { ariaLabel: `${text} ${name}`, onclick: attempt(() => action(model)) }, text);
  const [use, save] = [button("button", "Use", activate), button("button", "Download", download)];
  const drop = button("button.danger", "Delete", remove);
  const actions = el("div.row", {}, use, save, drop);
  const badge = el("span.badge.good", {}, "Active");
  const when = stored ? new Date(1000 * modified).toLocaleString([], DATE) : "Not in the models folder";
  const facts = [shipped ? "Shipped" : when, method, `${(bytes / 2 ** 20).toFixed(1)} MB`];
  const heading = el(
    "div.grow",
    {},
    el("h3", {}, el("bdi", {}, name), badge),
    el("p.quiet", {}, facts.filter(Boolean).join(" · ")),
  );
  const content = error
    ? el("p.note.bad", {}, error)
    : el("ul.chips", { ariaLabel: "Labels" }, ...labels.map((label) => el("li", {}, label)));
  const update = ({ active }) => {
    if (active && document.activeElement === use) save.focus();
    badge.hidden = !active;
    use.hidden = active || Boolean(error);
    drop.hidden = active || shipped || !stored;
  };
  return [el("li", {}, el("div.row", {}, heading, actions), content), update];
}

const keyOf = ({ name, modified, digest }) => `${modified}/${digest}/${name}`;
const show = list($("models"), keyOf, makeModel);

export async function refresh() {
  show(await get("models"));
}

$("upload").onclick = () => $("upload-file").click();
$("upload-file").onchange = attempt(async ({ target }) => {
  const [file] = target.files;
  if (file) await upload(file).finally(() => (target.value = ""));
});
$("roll-back").onclick = attempt(() => swap("POST", "model/rollback"));
on("model", ({ name, previous }) => {
  const which = previous === name ? `the earlier ${name}` : previous;
  mention($("roll-back"), previous ? `Roll back to ${which}` : "");
});
