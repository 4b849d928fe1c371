import { tmpdir } from "node:os";
import { join } from "node:path";
import { asset } from "../../src/host/assets.ts";
import { findHome } from "../../src/host/home.ts";
import { privatePaths } from "../../src/host/lab/engine/private-config.ts";
import { hashOf, shortHash } from "../../src/shared/system/hash.ts";

/** Holds the store, the images and the private engine between test runs. It is never the user's own AIRLAB_HOME. */
export const BUILT_HOME =
  process.env.AIRLAB_TEST_HOME ?? join(tmpdir(), `airlab-test-${process.getuid()}-${shortHash(hashOf(asset()))}`);

/** Tests use only engines that they started, each in a network namespace with no uplink. */
export const BUILT_ENV = { AIRLAB_HOME: BUILT_HOME, AIRLAB_ENGINE: "private" };

/**
 * A test file has a home of its own, and so a lab of its own, on the built home's engine. One that runs alone has the
 * built home itself, and may stop that engine.
 */
export const TEST_ENV = process.env.AIRLAB_TEST_ALONE
  ? BUILT_ENV
  : {
      AIRLAB_HOME: `${BUILT_HOME}-${process.pid}`,
      AIRLAB_ENGINE: `unix://${privatePaths(findHome(BUILT_ENV)).socket}`,
    };
export const TEST_HOME = TEST_ENV.AIRLAB_HOME;

/** A job for calling src/ directly. Its progress events gather in `events`. */
export function testJob(root = TEST_HOME, signal = new AbortController().signal) {
  const events = [];
  return { home: findHome({ AIRLAB_HOME: root }), progress: (event) => void events.push(event), signal, events };
}
