import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { $ } from "zx";
import { connect } from "../../src/host/lab/engine/engine.ts";
import { until } from "./cli.ts";
import { BUILT_HOME } from "./home.ts";

/** The reason to skip a test that needs root, or false. */
export const NOT_ROOT = process.getuid() !== 0 && "needs root";

/** Debian's Docker, unpacked and not installed, so that no system service starts. */
async function unpackDocker() {
  const folder = `${BUILT_HOME}-docker-tools`;
  if (existsSync(folder)) return folder;
  const draft = mkdtempSync(`${folder}.`);
  mkdirSync(join(draft, "partial"));
  // A vendor's archive that cannot be reached must not fail this.
  await $({ quiet: true, nothrow: true })`apt-get update`;
  await $({
    quiet: true,
  })`apt-get install --yes --download-only --no-install-recommends -o Dir::Cache::archives=${draft} docker.io xz-utils`;
  for (const name of readdirSync(draft).filter((file) => file.endsWith(".deb")))
    await $`dpkg-deb -x ${join(draft, name)} ${draft}`;
  renameSync(draft, folder);
  return folder;
}

/** Starts Docker with its own socket, data folder and network namespace, which has no uplink. */
export async function startDocker() {
  const tools = await unpackDocker();
  const folder = mkdtempSync("/tmp/airlab-docker-");
  const address = `unix://${folder}/docker.sock`;
  const inTools = (...paths) => paths.map((path) => join(tools, path)).join(":");
  const env = {
    PATH: `${inTools("usr/sbin", "usr/bin")}:/usr/sbin:/usr/bin`,
    LD_LIBRARY_PATH: inTools("usr/lib/x86_64-linux-gnu", "lib/x86_64-linux-gnu"),
  };
  writeFileSync(join(folder, "daemon.json"), JSON.stringify({ "deprecated-key-path": join(folder, "key.json") }));
  const places = ["--data-root", `${folder}/data`, "--exec-root", `${folder}/run`, "--pidfile", `${folder}/pid`];
  const flags = [
    ...places,
    "--config-file",
    `${folder}/daemon.json`,
    "--host",
    address,
    "--iptables=false",
    "--bridge=none",
    "--userland-proxy=false",
    "--group=root",
  ];
  const log = openSync(join(folder, "log"), "w");
  const daemon = spawn("unshare", ["--net", "dockerd", ...flags], { env, stdio: ["ignore", log, log] });
  const ended = once(daemon, "exit");
  let engine = null;
  await until(async () => {
    if (daemon.exitCode !== null)
      throw new Error(`Docker did not start:\n${readFileSync(join(folder, "log"), "utf8").slice(-2000)}`);
    engine = await connect(address).catch(() => undefined);
    return engine;
  });
  async function stop() {
    daemon.kill();
    await ended;
    await $({ quiet: true, nothrow: true })`umount ${folder}/run/netns/default`;
    rmSync(folder, { recursive: true, force: true });
  }
  return { address, engine, stop, inItsNetwork: ["nsenter", `--net=/proc/${daemon.pid}/ns/net`] };
}
