// Builds and updates the page. Strings only ever become text nodes.

export const $ = (id) => document.getElementById(id);

/** `el("p.quiet.small", {title: "..."}, "text", child)` */
export function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children);
  return element;
}

/** Leaves an unchanged text alone, so that a selection lasts and a screen reader stays quiet. */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Shows `element` only if there is something to say. */
export function mention(element, text) {
  write(element, text);
  element.hidden = !text;
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;

/** Such as 1:05, or 1:05.3 with one digit. */
export function clock(seconds, digits = 0) {
  const cut = Math.floor(seconds * 10 ** digits + 1e-6) / 10 ** digits;
  const rest = (cut % 60).toFixed(digits);
  return `${Math.floor(cut / 60)}:${cut % 60 < 10 ? "0" : ""}${rest}`;
}

/**
 * Returns a function that makes `parent` show a list of items. An item keeps its element, and so
 * the focus, while its key stays. `make(item)` gives that element and a function to update it.
 */
export function list(parent, keyOf, make) {
  let rows = new Map();
  return (items) => {
    const before = rows;
    rows = new Map(items.map((item) => [keyOf(item), before.get(keyOf(item)) ?? make(item)]));
    for (const [key, [element]] of before) if (!rows.has(key)) element.remove();
    let next = parent.firstElementChild;
    for (const item of items) {
      const [element, update] = rows.get(keyOf(item));
      update?.(item);
      if (element === next) next = next.nextElementSibling;
      else parent.insertBefore(element, next);
    }
  };
}

/** Returns a function that makes `select` offer `[value, text]` pairs. */
export const options = (select) =>
  list(select, ([value]) => value, ([value]) => {
    const option = el("option", { value });
    return [option, ([, text]) => write(option, text)];
  });
