// Small helpers for the views. Strings only ever become text nodes, never markup.

/** Drawing every finding of a long list at once would freeze the page for seconds. */
const ROWS_AT_ONCE = 200;

export const byId = (id) => document.getElementById(id);

/** An element with these properties and children. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

export const toned = (tone, text) => element("span", { className: `toned ${tone}` }, text);
export const note = (text) => element("p", { className: "note" }, text);

/** A list with a `row(item)` for each item, and a button for those that are not drawn yet. */
export function list(className, items, row) {
  const rows = element("ul", { className });
  const more = element("button", { type: "button", className: "more" });
  const extend = () => {
    const drawn = rows.childElementCount;
    const added = items.slice(drawn, drawn + ROWS_AT_ONCE).map(row);
    rows.append(...added);
    const left = items.length - rows.childElementCount;
    Object.assign(more, { textContent: `Show more (${left.toLocaleString("en")} left)`, hidden: left === 0 });
    return added;
  };
  more.onclick = () => Object.assign(extend()[0], { tabIndex: -1 }).focus();
  extend();
  return [rows, more];
}

/** A heading and its list, or nothing if the list is empty. */
export function section(title, className, items, row) {
  return items.length === 0 ? [] : [element("h2", {}, title), ...list(className, items, row)];
}

export function offerModels(select, models) {
  select.replaceChildren(...models.map(({ name }) => new Option(name, name)));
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
