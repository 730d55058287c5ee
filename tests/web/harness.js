// Starts the real servers on loopback, and opens their page in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

export const repository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const binary = (name) => join(process.env.SAIDSO_BIN ?? repository("target/debug"), name);

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
  args: [
    "--use-fake-ui-for-media-stream",
    "--use-fake-device-for-media-stream",
    `--use-file-for-fake-audio-capture=${repository("shared/audio/tests/data/computer.wav")}`,
  ],
});
const servers = [];
after(async () => {
  await browser.close();
  await Promise.all(servers.map((stop) => stop()));
});

/** What the command line says, to compare the page with. */
export const saidso = (...args) => JSON.parse(execFileSync(binary("saidso"), [...args, "--format", "json"]));

export async function serve(program, ...args) {
  const ports = ["--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"];
  const child = spawn(binary(program), [...args, ...ports], { stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  const stop = () => (child.kill("SIGKILL"), exited);
  servers.push(stop);
  let log = "";
  for await (const line of createInterface(child.stderr)) {
    log += `${line}\n`;
    if (line.includes('"message":"ready"')) break;
  }
  child.stderr.resume();
  assert.match(log, /"message":"ready"/);
  return { url: `http://${log.match(/"address":"([^"]+)"/)[1]}/`, stop };
}

/** The test fails if the page throws, breaks its content policy, or asks another host for anything. */
export async function open(test, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 820, height: 720 }, ...options });
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
  );
  page.on(
    "request",
    (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()),
  );
  test.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url, { waitUntil: "networkidle" });
  return page;
}

/** Saves a picture in the folder that SCREENSHOTS names, if it names one. */
export async function screenshot(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (folder)
    await page.locator("body").screenshot({ path: join(folder, `${name}.png`), animations: "disabled" });
}
