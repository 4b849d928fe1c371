import { tmpdir } from "node:os";
import { join } from "node:path";
import { asset } from "../../src/host/assets.ts";
import { findHome } from "../../src/host/home.ts";
import { hashOf, shortHash } from "../../src/shared/system/hash.ts";

/** Holds the store and the images between test runs. It is never the user's own AIRLAB_HOME. */
export const TEST_HOME =
  process.env.AIRLAB_TEST_HOME ?? join(tmpdir(), `airlab-test-${process.getuid()}-${shortHash(hashOf(asset()))}`);

/** Tests use only engines that they started, each in a network namespace with no uplink. */
export const TEST_ENV = { AIRLAB_HOME: TEST_HOME, AIRLAB_ENGINE: "private" };

/** A job for calling src/ directly. Its progress events gather in `events`. */
export function testJob(root = TEST_HOME, signal = new AbortController().signal) {
  const events = [];
  return { home: findHome({ AIRLAB_HOME: root }), progress: (event) => void events.push(event), signal, events };
}
