// The two services, over gRPC-web on the page's own origin.

import { byId, showError } from "./dom.js";
import {
  Code,
  ConnectError,
  FileDescriptorSetSchema,
  createClient,
  createFileRegistry,
  createGrpcWebTransport,
  fromBinary,
} from "./vendor/connect.js";

const TIMEOUT_MS = 120_000;

const descriptors = await (await fetch("web/contracts.binpb")).arrayBuffer();
const contracts = createFileRegistry(fromBinary(FileDescriptorSetSchema, new Uint8Array(descriptors)));

function withToken(next) {
  return (request) => {
    const token = byId("token").value.trim();
    if (token) request.header.set("authorization", `Bearer ${encodeURI(token)}`);
    return next(request);
  };
}

const transport = createGrpcWebTransport({
  baseUrl: new URL(".", location.href).href,
  interceptors: [withToken],
  defaultTimeoutMs: TIMEOUT_MS,
});
const client = (name) => createClient(contracts.getService(`saidso.v1.${name}`), transport);

export const predictor = client("TermReliabilityService");
export const verifier = client("UtteranceVerificationService");

/** The name of an enum's value, such as "DECISION_ACCEPT". */
export const enumName = (type, number) => contracts.getEnum(`saidso.v1.${type}`).value[number]?.name;

export const seconds = (duration) => Number(duration.seconds) + duration.nanos / 1e9;

/** Whether a call failed because this server does not have the service. */
export const isAbsent = (error) => error.code === Code.Unimplemented;

/** Tells the user why something failed, and asks for a token if that is why. */
export function report(error) {
  const { code, rawMessage, cause } = ConnectError.from(error);
  if (code === Code.Canceled) return;
  if (code === Code.Unauthenticated) {
    byId("sign-in").hidden = false;
    byId("token").focus();
    showError(byId("token").value ? "The server does not accept this token." : "");
  } else if (error instanceof ConnectError && cause instanceof TypeError) {
    showError("The server cannot be reached. Check that it is running, then try again.");
  } else if (rawMessage === "HTTP 403") {
    showError(
      "The server refuses calls from this address. Open it as localhost, or start it with --token-file.",
    );
  } else {
    showError(rawMessage.charAt(0).toUpperCase() + rawMessage.slice(1));
  }
}

/**
 * Wraps `work(signal)` so that each run cancels the one before, whose answer would be stale.
 * If it fails, `clear` removes what the view still shows.
 */
export function latestOnly(work, clear) {
  let running = new AbortController();
  return async () => {
    running.abort();
    const { signal } = (running = new AbortController());
    try {
      await work(signal);
      if (!signal.aborted) showError("");
    } catch (error) {
      if (signal.aborted) return;
      clear();
      report(error);
    }
  };
}
