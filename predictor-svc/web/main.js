// Asks the server what it offers, and shows the view that the address names.

import { isAbsent, predictor, report, verifier } from "./api.js";
import "./audit.js";
import { byId, offerModels, showError } from "./dom.js";
import { rate } from "./meter.js";
import { offerVerifier } from "./verify.js";

function showView() {
  const links = [...document.querySelectorAll("nav a:not([hidden])")];
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) link.ariaCurrent = link === current ? "page" : null;
  for (const view of document.querySelectorAll("[data-view]")) view.hidden = `#${view.id}` !== current.hash;
  byId("predictor-choice").hidden = current.hash === "#verify" || byId("predictor-model").length < 2;
}

async function connect() {
  const { models } = await predictor.getInfo({});
  offerModels(byId("predictor-model"), models);
  try {
    offerVerifier(await verifier.getInfo({}));
    byId("verify-link").hidden = false;
  } catch (error) {
    if (!isAbsent(error)) throw error;
  }
  showView();
  await rate();
}

addEventListener("hashchange", () => {
  showError("");
  showView();
});
byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  byId("sign-in").hidden = true;
  const firstField = "[data-view]:not([hidden]) :is(input:not([hidden]), textarea)";
  connect().then(() => document.querySelector(firstField).focus(), report);
});

showView();
connect().catch(report);
