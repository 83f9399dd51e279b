// Lists, uploads, downloads, activates and deletes models, and rolls back.

import { call, get, getFile } from "./api.js";
import { on, refreshModel } from "./daemon.js";
import { attempt, confirmed, notify } from "./dialogs.js";
import { $, el, list, mention } from "./dom.js";

const SUFFIX = ".safetensors";
const DATE = { dateStyle: "medium", timeStyle: "short" };
const KEEP_DOWNLOAD_MS = 60_000;

const path = (name) => `models/${encodeURIComponent(name)}`;

async function swap(method, route, body) {
  const { name } = await call(method, route, body);
  await refreshModel();
  notify(`Now using ${name}`);
}

export const activate = (name) => swap("PUT", "model", { name });

async function download(name) {
  const href = URL.createObjectURL(await getFile(path(name)));
  el("a", { href, download: name + SUFFIX }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
}

async function remove(name) {
  if (!(await confirmed(`Delete the model “${name}” for good?`, "Delete"))) return;
  await call("DELETE", path(name));
  await refresh();
  $("upload").focus();
}

async function upload(file) {
  // A browser saves a second download as "name (1)", which is no model's name.
  const name = file.name.replace(/\.safetensors$/i, "").replace(/[()]/g, "");
  const same = (other) => !other.shipped && other.name.toLowerCase() === name.toLowerCase();
  const clash = (await get("models")).some(same);
  if (clash && !(await confirmed(`Replace the model “${name}”?`, "Replace"))) return;
  await call("PUT", path(name), file);
  await refresh();
  notify(`Uploaded ${name}`);
}

function makeModel({ name, shipped, method, labels, bytes, modified, error }) {
  const button = (selector, text, action) =>
    el(selector, { ariaLabel: `${text} ${name}`, onclick: attempt(() => action(name)) }, text);
  const [use, save] = [button("button", "Use", activate), button("button", "Download", download)];
  const drop = button("button.danger", "Delete", remove);
  const actions = el("div.row", {}, use, save, drop);
  const badge = el("span.badge.good", {}, "Active");
  const when = new Date(1000 * modified).toLocaleString([], DATE);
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
    drop.hidden = active || shipped;
  };
  return [el("li", {}, el("div.row", {}, heading, actions), content), update];
}

const show = list($("models"), ({ name, modified }) => `${modified}/${name}`, makeModel);

export async function refresh() {
  show(await get("models"));
}

$("upload").onclick = () => $("upload-file").click();
$("upload-file").onchange = attempt(async ({ target }) => {
  const [file] = target.files;
  if (file) await upload(file).finally(() => (target.value = ""));
});
$("roll-back").onclick = attempt(() => swap("POST", "model/rollback"));
on("model", ({ previous }) => mention($("roll-back"), previous ? `Roll back to ${previous}` : ""));
