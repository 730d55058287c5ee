// Draws a clip, one lane a channel, and plays parts of it.

import { byId, element } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const COLUMNS = 700;
/** Seconds played on each side of a term. */
const MARGIN = 0.2;
/** The least pixels between two labels. */
const LABEL_GAP = 6;

let clip, context, playing;

/** Shows a file's waveform, or none. Resolves to whether this browser could decode it. */
export async function showWaveform(file, signal) {
  const decoder = new OfflineAudioContext(1, 1, 16_000);
  const decoded = file && (await decoder.decodeAudioData(await file.arrayBuffer()).catch(() => undefined));
  signal?.throwIfAborted();
  playing?.stop();
  clip = decoded;
  byId("waveform").hidden = !clip;
  if (!clip) return false;
  const channels = Array.from({ length: clip.numberOfChannels }, (_, index) =>
    peaks(clip.getChannelData(index)),
  );
  const highest = Math.max(0.01, ...channels.flat());
  byId("lanes").replaceChildren(
    ...channels.map((heights) => element("div", { className: "lane" }, outline(heights, highest))),
  );
  byId("clip-length").textContent = `${clip.duration.toFixed(1)} s`;
  return true;
}

function peaks(samples) {
  const edge = (column) => Math.floor((column * samples.length) / COLUMNS);
  return Array.from({ length: COLUMNS }, (_, column) => {
    let peak = 0;
    for (let at = edge(column), end = edge(column + 1); at < end; at++)
      peak = Math.max(peak, Math.abs(samples[at]));
    return peak;
  });
}

function outline(heights, highest) {
  const side = (sign) =>
    heights.map((height, column) => `${column},${sign * Math.max(height / highest, 0.01)}`);
  const shape = document.createElementNS(SVG, "polygon");
  shape.setAttribute("points", [...side(-1), ...side(1).reverse()].join(" "));
  const picture = document.createElementNS(SVG, "svg");
  picture.setAttribute("viewBox", `0 -1 ${COLUMNS} 2`);
  picture.setAttribute("preserveAspectRatio", "none");
  picture.ariaHidden = "true";
  picture.append(shape);
  return picture;
}

const position = (seconds) => `${(100 * seconds) / clip.duration}%`;

/** Shades a place on its channel, counted from 1. The list of verdicts offers the same to a keyboard. */
export function mark({ start, end, channel }, tone, label) {
  const className = `mark ${tone} ${start > 0.85 * clip.duration ? "late" : ""}`;
  const onclick = () => playAround({ start, end });
  const shade = element(
    "button",
    { type: "button", className, title: label, tabIndex: -1, onclick },
    element("span", { className: "toned" }, label),
  );
  Object.assign(shade.style, { left: position(start), width: position(end - start) });
  byId("lanes").children[channel - 1]?.append(shade);
}

/** Hides each label that would cover an earlier one. */
function thinLabels() {
  const labels = [...byId("lanes").querySelectorAll(".mark span")];
  const shown = [];
  for (const [label, box] of labels.map((label) => [label, label.getBoundingClientRect()])) {
    const covers = shown.some(
      ({ top, left, right }) =>
        top === box.top && left < box.right + LABEL_GAP && box.left < right + LABEL_GAP,
    );
    label.style.visibility = covers ? "hidden" : "";
    if (!covers) shown.push(box);
  }
}

export function playAround({ start, end }) {
  play(Math.min(Math.max(start - MARGIN, 0), clip.duration), Math.min(end + MARGIN, clip.duration));
}

function play(start, end) {
  playing?.stop();
  context ??= new AudioContext();
  const source = (playing = new AudioBufferSourceNode(context, { buffer: clip }));
  const playhead = element("div", { className: "playhead" });
  byId("lanes").append(playhead);
  playhead.animate(
    { left: [position(start), position(end)] },
    { duration: 1000 * (end - start), fill: "forwards" },
  );
  byId("play-all").textContent = "Stop";
  source.onended = () => {
    playhead.remove();
    if (playing !== source) return;
    playing = undefined;
    byId("play-all").textContent = "Play all";
  };
  source.connect(context.destination);
  source.start(0, start, end - start);
}

new MutationObserver(thinLabels).observe(byId("lanes"), { childList: true, subtree: true });
new ResizeObserver(thinLabels).observe(byId("lanes"));
byId("play-all").addEventListener("click", () => (playing ? playing.stop() : play(0, clip.duration)));
addEventListener("hashchange", () => playing?.stop());
