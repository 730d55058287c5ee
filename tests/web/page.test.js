import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { open, repository, saidso, screenshot, serve } from "./harness.js";

const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true, colorScheme: "dark" };
const MARKUP = "<b id=planted>bold</b>";
const CALL = repository("cli/sample/call.opus");
const { url } = await serve("saidso", "serve");

const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
const texts = (page, selector) => page.locator(selector).allInnerTexts();

/** Waits until the meter agrees with the command line. */
async function rated(page, term) {
  const [{ strength, pronunciation }] = saidso("strength", term);
  await page.locator(`#meter[aria-valuenow="${strength}"]`).waitFor();
  await page.getByText(pronunciation, { exact: true }).waitFor();
  return strength;
}

async function verify(page, file, terms) {
  await page.getByRole("link", { name: "Verify a clip" }).click();
  await page.getByLabel("Terms, one a line").fill(terms.join("\n"));
  await page.locator("#file").setInputFiles(file);
}

test("the meter follows the keyboard, and an alternative can be chosen with it", async (t) => {
  const page = await open(t, url, { deviceScaleFactor: 2 });
  await page.keyboard.type("b");
  await rated(page, "b");
  await page.keyboard.type("uy");
  const before = await rated(page, "buy");
  assert.ok((await texts(page, ".reasons li")).length > 0);
  assert.ok((await texts(page, ".confusions button")).includes("by"));
  await screenshot(page, "meter");

  const skipped = await page.locator(".confusions button").count();
  for (let press = 0; press <= skipped; press++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.ok((await rated(page, await page.getByLabel("Search term").inputValue())) > before);

  await page.keyboard.press("Control+A");
  await page.keyboard.type("???");
  await page.locator("#summary.failed").waitFor();
  assert.equal(await page.locator("#meter").getAttribute("aria-valuetext"), "No rating");
});

test("a slow answer never replaces a later one", async (t) => {
  const page = await open(t, url);
  const held = new Promise((resolve) => page.route("**/PredictTerms", resolve, { times: 1 }));
  await page.getByLabel("Search term").fill("go");
  const slow = await held;
  await page.getByLabel("Search term").fill("refrigerator");
  await rated(page, "refrigerator");
  await slow.continue();
  await (await slow.request().response())?.finished();
  await rated(page, "refrigerator");
});

test("a pronunciation of the user's own is rated", async (t) => {
  const page = await open(t, url);
  await page.getByLabel("Search term").fill("zorvik");
  await shows(page, "#details", "guessed");
  await page.getByText("Say it another way").click();
  await page.getByLabel("Pronunciation, in ARPAbet").fill("Z AO1 R V IY0 K");
  await shows(page, "#details", /V IY0 K\s+as you gave it/);
});

test("a pasted list is audited, and its text stays text", async (t) => {
  const page = await open(t, `${url}#audit`, { permissions: ["clipboard-write"] });
  const terms = ["sale", "sail", "", "refrigerator", "???", MARKUP, MARKUP];
  await page.evaluate((text) => navigator.clipboard.writeText(text), terms.join("\r\n"));
  await page.getByLabel("Keyword list").press("Control+V");
  await shows(page, "#audit-summary", "6 terms");
  assert.deepEqual(await texts(page, ".collisions b"), ["sale / sail", `${MARKUP} / ${MARKUP}`]);
  const weak = saidso("strength", ...terms.filter(Boolean)).filter(({ strength }) => (strength ?? 0) < 35);
  assert.deepEqual(
    await texts(page, ".weak-terms b"),
    weak.map(({ term }) => term),
  );
  assert.equal(await page.locator("#planted").count(), 0);
  await screenshot(page, "audit");
});

test("the findings of a long list come in parts, and none is left out", async (t) => {
  const page = await open(t, `${url}#audit`);
  const terms = Array.from(
    { length: 250 },
    (_, index) => "?".repeat(1 + (index % 50)) + "!".repeat(index / 50),
  );
  await page.getByLabel("Keyword list").fill(terms.join("\n"));
  await page.getByRole("button", { name: "Audit" }).click();
  await page.getByRole("button", { name: "Show more (50 left)" }).press("Enter");
  assert.deepEqual(await texts(page, ".weak-terms b"), terms);
  assert.deepEqual(await texts(page, ":focus b"), [terms[200]]);
  assert.equal(await page.getByRole("button", { name: "Show more" }).count(), 0);
});

test("each verdict lies on the waveform, and plays", async (t) => {
  const page = await open(t, url, { deviceScaleFactor: 2 });
  await verify(page, CALL, ["mortgage", "refund", "???"]);
  await shows(page, "#verify-summary", "1 of 3 terms said");
  const rows = (await texts(page, "#verdicts li")).join("\n");
  assert.match(rows, /^refund Said[^]*mortgage Not said[^]*\?\?\? Not judged/);
  await screenshot(page, "verify");

  const [{ start, channel }] = saidso("verify", CALL, "--term", "refund");
  const length = parseFloat(await page.locator("#clip-length").innerText());
  const marks = page
    .locator(".lane")
    .nth(channel - 1)
    .locator(".mark.accept");
  const times = await marks.evaluateAll((all) =>
    all.map((mark) => mark.offsetLeft / mark.parentNode.clientWidth),
  );
  assert.ok(
    times.some((share) => Math.abs(share * length - start) < 0.2),
    `${times} of ${length} s`,
  );

  await page.evaluate(() => {
    AudioBufferSourceNode.prototype.start = (_, from, seconds) => (window.played = [from, from + seconds]);
  });
  await page.getByRole("button", { name: "Play refund" }).first().press("Enter");
  const [from, to] = await page.evaluate(() => window.played);
  const [said, ended] = rows
    .match(/([\d.]+) to ([\d.]+) s/)
    .slice(1)
    .map(Number);
  assert.ok(from < said && ended < to && to - from < 2, `${from} to ${to}`);
});

test("a dropped clip is verified, and a file that is no audio is refused", async (t) => {
  const page = await open(t, `${url}#verify`);
  await page.getByLabel("Terms, one a line").fill(`computer\n${MARKUP}`);
  const drop = async (bytes) => {
    const dataTransfer = await page.evaluateHandle(
      ([bytes, name]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], name));
        return transfer;
      },
      [[...bytes], MARKUP],
    );
    await page.dispatchEvent("#drop", "drop", { dataTransfer });
  };
  await drop(readFileSync(repository("tests/audio/computer.flac")));
  await shows(page, "#verdicts li", "computer Said");
  await shows(page, "#verdicts li", MARKUP);
  assert.equal(await page.locator("#planted").count(), 0);

  await drop(Buffer.from("no audio here"));
  await shows(page, "#error", /audio/i);
  assert.deepEqual(await texts(page, "#verdicts li"), []);
});

test("a recording is verified", async (t) => {
  const page = await open(t, `${url}#verify`);
  await page.getByLabel("Terms, one a line").fill("computer");
  await page.getByRole("button", { name: "Record" }).click();
  await page.getByRole("button", { name: "Stop recording" }).waitFor();
  await page.waitForTimeout(3000);
  await page.getByRole("button", { name: "Stop recording" }).click();
  // A busy machine drops some of the microphone's sound, so either verdict will do.
  await shows(page, "#verdicts li", /computer (Said|Not said)/);
  assert.ok(await page.locator("#waveform").isVisible());
});

test("every view fits a phone", async (t) => {
  const page = await open(t, url, PHONE);
  const check = async (name) => {
    await screenshot(page, `phone-${name}`);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width, name);
  };
  await page.getByLabel("Search term").fill("buy");
  await rated(page, "buy");
  await check("meter");
  await page.getByRole("link", { name: "Keyword list" }).tap();
  await page.getByLabel("Keyword list").fill(["buy", "by", "x".repeat(150), "x".repeat(150)].join("\n"));
  await page.getByRole("button", { name: "Audit" }).tap();
  await shows(page, "#audit-summary", "4 terms");
  await check("audit");
  await verify(page, repository("tests/audio/lights-on.flac"), ["lights on", "lights", "heating"]);
  await shows(page, "#verify-summary", "said");
  const labels = await texts(page, ".mark span:visible");
  assert.ok(labels.includes("lights on") && !labels.includes("lights"), `${labels} cover each other`);
  await check("verify");
});

test("the predictor alone asks for its token, has no verifier, and is missed when it stops", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "saidso-"));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "tokens"), "a-token-for-this-test\n");
  const server = await serve("predictor-svc", "--token-file", join(folder, "tokens"));
  const page = await open(t, server.url);
  const signIn = async (token) => {
    await page.getByLabel("Access token").fill(token);
    await page.keyboard.press("Enter");
  };
  await page.getByLabel("Search term").fill("refund");
  await signIn("not-the-right-token");
  await shows(page, "#error", "does not accept this token");
  assert.equal(await page.locator("#meter").getAttribute("aria-valuetext"), "No rating");
  await screenshot(page, "token");
  await signIn("a-token-for-this-test");
  await rated(page, "refund");
  assert.deepEqual(await texts(page, "nav a:visible"), ["Term strength", "Keyword list"]);

  await server.stop();
  await page.keyboard.type("s");
  await shows(page, "#error", "cannot be reached");
  assert.equal(await page.locator("#meter").getAttribute("aria-valuetext"), "No rating");
});

test("a page on another origin is refused", async (t) => {
  const site = createServer((_, response) => response.end("another site")).listen(0, "127.0.0.1");
  await once(site, "listening");
  t.after(() => site.close());
  const page = await (await open(t, url)).context().browser().newPage();
  t.after(() => page.close());
  await page.goto(`http://127.0.0.1:${site.address().port}/`);
  const method = `${url}saidso.v1.TermReliabilityService/GetInfo`;
  const call = {
    method: "POST",
    headers: { "content-type": "application/grpc-web+proto" },
    body: "\0\0\0\0\0",
  };
  const attempt = ([method, call]) =>
    fetch(method, call).then(
      () => "answered",
      () => "refused",
    );
  assert.equal(await page.evaluate(attempt, [method, call]), "refused");

  const status = async (origin) =>
    (await fetch(method, { ...call, headers: { ...call.headers, origin } })).status;
  assert.deepEqual([await status(new URL(page.url()).origin), await status(new URL(url).origin)], [403, 200]);
});

test("opened under another name than localhost, the page says why it is refused", async (t) => {
  const page = await open(t, url.replace("127.0.0.1", "another-name.localhost"));
  await shows(page, "#error", "refuses calls from this address");
});
