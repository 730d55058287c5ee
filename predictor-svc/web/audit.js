// The audit of a pasted keyword list.

import { latestOnly, predictor } from "./api.js";
import { byId, counted, element, lines, note, section, toned } from "./dom.js";
import { band, choice, predictionConfig } from "./meter.js";

function show(summary = "", findings = []) {
  byId("audit-summary").textContent = summary;
  byId("findings").replaceChildren(...findings);
}

function weakTerm({ prediction: { term, failure, strength, reasons, suggestions } }) {
  if (failure)
    return element("li", {}, element("b", {}, term), toned("failed", " Not rated"), note(failure.message));
  const { tone, name } = band(strength);
  const why = reasons.filter((reason) => !reason.helps).map((reason) => reason.text);
  const instead =
    suggestions.length > 0 &&
    element("ul", { className: "choices", ariaLabel: "Stronger alternatives" }, suggestions.map(choice));
  return element(
    "li",
    {},
    element("b", {}, term),
    toned(tone, ` ${name} · ${strength}`),
    note(why.join(" ")),
    instead,
  );
}

const audit = latestOnly(async (signal) => {
  const terms = lines(byId("list"));
  if (terms.length === 0) return show();
  show("Auditing…");
  const request = { config: predictionConfig(), terms: terms.map((text) => ({ text })) };
  const { weakTerms, collisions } = await predictor.auditTerms(request, { signal });
  signal.throwIfAborted();
  const collision = ({ firstIndex, secondIndex, reason }) =>
    element("li", {}, element("b", {}, `${terms[firstIndex]} / ${terms[secondIndex]}`), note(reason));
  show(
    `${counted(terms.length, "term")}: ${weakTerms.length.toLocaleString("en")} weak, ${counted(collisions.length, "colliding pair")}.`,
    [
      ...section("Pairs that collide", "results collisions", collisions, collision),
      ...section("Weak terms", "results weak-terms", weakTerms, weakTerm),
    ],
  );
}, show);

byId("audit-form").addEventListener("submit", (event) => {
  event.preventDefault();
  audit();
});
// The pasted text is in the field only after the event.
byId("list").addEventListener("paste", () => setTimeout(audit));
byId("predictor-model").addEventListener("change", audit);
