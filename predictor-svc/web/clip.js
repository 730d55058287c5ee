// Gets a clip from the user: chosen, dropped or recorded.

import { byId, showError } from "./dom.js";

const LONGEST_RECORDING_MS = 60_000;

/** Calls `take(file)` with each new clip. */
export function onClip(take) {
  const accept = (file) => {
    if (!file) return;
    byId("clip-name").textContent = file.name;
    take(file);
  };
  byId("choose").addEventListener("click", () => byId("file").click());
  byId("file").addEventListener("change", ({ target }) => {
    accept(target.files[0]);
    // Choosing the same file again, after it has changed on disk, must count too.
    target.value = "";
  });

  // Anywhere in the window, so that a near miss does not make the browser leave for the file.
  const isFileDrag = (event) => !byId("verify").hidden && event.dataTransfer.types.includes("Files");
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!isFileDrag(event)) return;
      event.preventDefault();
      byId("drop").classList.toggle("over", type === "dragover");
      if (type === "drop") accept(event.dataTransfer.files[0]);
    });
  }

  let stop;
  byId("record").addEventListener("click", async () => {
    if (stop) return stop();
    // A second click while the browser asks for permission must not start a second recording.
    stop = () => {};
    try {
      accept(await record((stopper) => (stop = stopper)));
    } catch (error) {
      showError(`Cannot record: ${error.message}`);
    }
    stop = undefined;
  });
  addEventListener("hashchange", () => stop?.());
}

/** Resolves to the recording. `started` gets the function that ends it. */
async function record(started) {
  if (!isSecureContext) throw new Error("browsers lend the microphone only to HTTPS pages and localhost.");
  const microphone = await navigator.mediaDevices.getUserMedia({ audio: true });
  const recorder = new MediaRecorder(microphone);
  const recorded = new Promise((resolve) => (recorder.ondataavailable = ({ data }) => resolve(data)));
  const limit = setTimeout(() => recorder.stop(), LONGEST_RECORDING_MS);
  recorder.start();
  started(() => recorder.stop());
  Object.assign(byId("record"), { textContent: "Stop recording", className: "recording" });

  const audio = await recorded;
  clearTimeout(limit);
  for (const track of microphone.getTracks()) track.stop();
  Object.assign(byId("record"), { textContent: "Record", className: "" });
  return new File([audio], "Your recording");
}
