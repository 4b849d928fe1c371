import { spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { asset } from "../../src/host/assets.ts";
import { TEST_ENV } from "./home.ts";

/** Starts the real command. `prefix` goes before it, as in ["unshare", "--net"]. `program` takes its place. */
export function startAirlab(
  args,
  {
    env = {},
    cwd = tmpdir(),
    input = "",
    prefix = [],
    bin = asset("bin/airlab.js"),
    program = [process.execPath, bin],
  } = {},
) {
  const [first, ...rest] = [...prefix, ...program, ...args];
  const child = spawn(first, rest, { cwd, env: { ...process.env, ...TEST_ENV, ...env } });
  const seen = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (seen[name] += text));
  child.stdin.on("error", () => {}).end(input);
  const json = { get: () => (/^[{[]/.test(seen.stdout) ? JSON.parse(seen.stdout) : undefined) };
  const done = once(child, "close").then(([exitCode]) => Object.defineProperty({ ...seen, exitCode }, "json", json));
  return { child, seen, done };
}

/** Runs the real command to its end: { exitCode, stdout, stderr, json }. */
export function airlab(args, options) {
  return startAirlab(args, options).done;
}

/** Runs a line in the lab that stays up. */
export const sh = (line, options) => airlab(["exec", "--", "sh", "-c", line], options);

/** Waits until `condition` holds. The test's own time-out bounds it. */
export async function until(condition) {
  while (!(await condition())) await sleep(100);
}
