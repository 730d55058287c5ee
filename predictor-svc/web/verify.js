// Judges terms in a clip, and shows each verdict on its waveform.

import { enumName, latestOnly, seconds, verifier } from "./api.js";
import { onClip } from "./clip.js";
import { byId, counted, element, lines, list, note, offerModels, percent, toned } from "./dom.js";
import { mark, playAround, showWaveform } from "./waveform.js";

const DECISIONS = {
  DECISION_ACCEPT: { tone: "accept", name: "Said" },
  DECISION_REJECT: { tone: "reject", name: "Not said" },
  DECISION_ERROR: { tone: "failed", name: "Not judged" },
};

let info, file;

export function offerVerifier(answer) {
  info = answer;
  offerModels(byId("verifier-model"), info.models);
  showModel();
}

function showModel() {
  const { languages, keywords } = info.models[byId("verifier-model").selectedIndex];
  const names = new Intl.DisplayNames("en", { type: "language" });
  const options = languages.map((code) => new Option(names.of(code), code, false, code === "en"));
  byId("language").replaceChildren(...options.sort((a, b) => a.text.localeCompare(b.text)));
  byId("language-choice").hidden = languages.length === 0;
  byId("claims").placeholder = keywords.length > 0 ? `This pack knows ${keywords.join(", ")}` : "";
}

function clear() {
  byId("verify-summary").textContent = "";
  byId("verdicts").replaceChildren();
  showWaveform();
}

const decision = (verdict) => DECISIONS[enumName("Decision", verdict.decision)];
const isAccepted = (verdict) => decision(verdict).tone === "accept";

const verify = latestOnly(async (signal) => {
  const terms = lines(byId("claims"));
  const [clip, limit] = [file, Number(info.limits.maxMessageBytes)];
  const megabytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;
  if (!clip) throw new Error("Choose, drop or record a clip first.");
  if (clip.size > limit)
    throw new Error(
      `The file has ${megabytes(clip.size)}, and this server takes ${megabytes(limit)}. Use “saidso search” for long recordings.`,
    );
  clear();
  byId("verify-summary").textContent = terms.length > 0 ? "Listening…" : "Now type the terms to listen for.";
  if (terms.length === 0) return byId("claims").focus();

  // A search finds every occurrence; a hypothesis gets a verdict even if there is none.
  const hypotheses = terms.map((term) => ({ term }));
  const config = {
    model: byId("verifier-model").value,
    language: byId("language").value,
    watchedTerms: hypotheses,
  };
  const audio = new Uint8Array(await clip.arrayBuffer());
  // An hour of audio takes minutes, so this call has no deadline.
  const { verdicts, hits } = await verifier.verify({ config, audio, hypotheses }, { signal, timeoutMs: 0 });
  const isPlayable = await showWaveform(clip, signal);

  const found = Map.groupBy(
    hits.filter((hit) => isAccepted(hit.verdict)),
    (hit) => hit.termIndex,
  );
  const places = verdicts.map((verdict, index) => found.get(index)?.map((hit) => hit.verdict) ?? [verdict]);
  const { said = [], unsaid = [] } = Object.groupBy(places, ([first]) =>
    isAccepted(first) ? "said" : "unsaid",
  );
  const unplayable = isPlayable ? "" : " This browser cannot play the file.";
  byId("verify-summary").textContent =
    `${said.length} of ${counted(terms.length, "term")} said.${unplayable}`;
  const rows = list("results", [...said, ...unsaid].flat(), (verdict) => showVerdict(verdict, isPlayable));
  byId("verdicts").replaceChildren(...rows);
}, clear);

function showVerdict(verdict, isPlayable) {
  const { term, failure, probability, startOffset, endOffset, channel, noSpeech } = verdict;
  const { tone, name } = decision(verdict);
  const place = startOffset && endOffset && { start: seconds(startOffset), end: seconds(endOffset), channel };
  const facts = failure ? [failure.message] : [`probability ${percent(probability)}`];
  if (noSpeech) facts.push("no speech");
  if (place)
    facts.push(
      `${isAccepted(verdict) ? "" : "closest at "}${place.start.toFixed(2)} to ${place.end.toFixed(2)} s`,
      `channel ${channel}`,
    );
  const row = element(
    "li",
    {},
    element("div", {}, element("b", {}, term), toned(tone, ` ${name}`), note(facts.join(" · "))),
  );
  if (place && isPlayable) {
    mark(place, tone, term);
    row.append(
      element(
        "button",
        { type: "button", ariaLabel: `Play ${term}`, onclick: () => playAround(place) },
        "Play",
      ),
    );
  }
  return row;
}

onClip((clip) => {
  file = clip;
  verify();
});
byId("verifier-model").addEventListener("change", showModel);
byId("verify-form").addEventListener("submit", (event) => {
  event.preventDefault();
  verify();
});
