// Small helpers for the views. Strings only ever become text nodes, never markup.

export const byId = (id) => document.getElementById(id);

/** An element with these properties and children. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

export const toned = (tone, text) => element("span", { className: `toned ${tone}` }, text);
export const note = (text) => element("p", { className: "note" }, text);

/** A heading and its list, or nothing if the list is empty. */
export function section(title, className, items) {
  if (items.length === 0) return [];
  return [element("h2", {}, title), element("ul", { className }, items)];
}

export function fillSelect(select, names) {
  select.replaceChildren(...names.map((name) => new Option(name)));
}

/** The lines of a text area that are not blank. */
export function lines(area) {
  return area.value
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function showError(message) {
  byId("error").textContent = message;
}
