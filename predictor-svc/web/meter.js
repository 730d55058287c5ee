// The strength meter, which follows each keystroke.

import { enumName, latestOnly, predictor } from "./api.js";
import { byId, element, note, percent, section, toned } from "./dom.js";

const SOURCES = {
  PRONUNCIATION_SOURCE_LEXICON: "from the dictionary",
  PRONUNCIATION_SOURCE_DERIVED: "built from dictionary words",
  PRONUNCIATION_SOURCE_SPELLED: "read letter by letter",
  PRONUNCIATION_SOURCE_GUESSED: "guessed from the spelling; check it",
  PRONUNCIATION_SOURCE_CALLER: "as you gave it",
};

export function band(strength) {
  if (strength < 35) return { tone: "weak", name: "Weak" };
  return strength < 65 ? { tone: "fair", name: "Fair" } : { tone: "strong", name: "Strong" };
}

export const predictionConfig = () => ({ model: byId("predictor-model").value });

/** A list item whose button puts a term in the meter. */
export function choice({ term, strength }) {
  const onclick = () => {
    location.hash = "strength";
    byId("strength").hidden = false;
    byId("term").value = term;
    byId("term").focus();
    rateNewTerm();
  };
  const badge = strength !== undefined && toned(band(strength).tone, ` ${strength}`);
  return element("li", {}, element("button", { type: "button", onclick }, term, badge));
}

export const rate = latestOnly(async (signal) => {
  const term = { text: byId("term").value.trim(), pronunciation: byId("pronunciation").value.trim() };
  if (!term.text) return show();
  const { predictions } = await predictor.predictTerms(
    { config: predictionConfig(), terms: [term] },
    { signal },
  );
  signal.throwIfAborted();
  show(predictions[0]);
}, show);

/** A pronunciation belongs to the term that it was typed for. */
function rateNewTerm() {
  byId("pronunciation").value = "";
  rate();
}

function show(prediction) {
  const strength = prediction?.strength;
  const isRated = strength !== undefined;
  const { tone, name } = band(strength ?? 0);
  Object.assign(byId("meter"), {
    className: tone,
    ariaValueNow: strength ?? 0,
    ariaValueText: isRated ? `${name}, ${strength} of 100` : "No rating",
  });
  byId("meter-fill").style.width = isRated ? `${Math.max(strength, 2)}%` : "0";
  byId("summary").className = prediction?.failure ? "failed" : "";
  byId("details").replaceChildren(...(isRated ? details(prediction) : []));
  if (!isRated) {
    byId("summary").textContent =
      prediction?.failure.message ?? "Type a term to see how reliably a speech recogniser will find it.";
    return;
  }
  const { errorRate, errorRateLow, errorRateHigh } = prediction;
  const errors = ` Expected error rate ${percent(errorRate)}, likely ${percent(errorRateLow)} to ${percent(errorRateHigh)}`;
  byId("summary").replaceChildren(toned(tone, `${name} · ${strength}`), errors);
}

function details({ term, reading, pronunciation, pronunciationSource, reasons, confusions, suggestions }) {
  const source = SOURCES[enumName("PronunciationSource", pronunciationSource)] ?? "";
  const phones = element(
    "p",
    {},
    element("span", { className: "phones" }, pronunciation),
    element("span", { className: "note" }, ` ${source}`),
  );
  const reason = ({ text, helps }) =>
    element("li", {}, helps ? toned("helps", "+") : toned("hurts", "−"), text);
  return [
    element("h2", {}, "Pronunciation"),
    phones,
    note(reading === term.toLowerCase() ? "" : `Read as “${reading}”`),
    ...section("Why", "reasons", reasons, reason),
    ...section("May be confused with", "choices confusions", confusions, (term) => choice({ term })),
    ...section("Stronger alternatives", "choices suggestions", suggestions, choice),
  ];
}

byId("term").addEventListener("input", rateNewTerm);
byId("pronunciation").addEventListener("input", rate);
byId("predictor-model").addEventListener("change", rate);
show();
