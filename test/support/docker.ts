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
import { aptClient } from "../../src/host/provision/packages/apt.ts";
import { runProgram } from "../../src/host/system/program.ts";
import { until } from "./cli.ts";
import { BUILT_HOME } from "./home.ts";

/** The reason to skip a test that needs root, or false. */
export const NOT_ROOT = process.getuid() !== 0 && "needs root";

/** Packages that `download` puts in a folder, unpacked and not installed, so that no system service starts. */
async function unpack(name, download) {
  const folder = `${BUILT_HOME}-${name}`;
  if (existsSync(folder)) return folder;
  const draft = mkdtempSync(`${folder}.`);
  await download(draft);
  for (const name of readdirSync(draft).filter((file) => file.endsWith(".deb")))
    await $`dpkg-deb -x ${join(draft, name)} ${draft}`;
  // Another test file may have got there first.
  if (existsSync(folder)) rmSync(draft, { recursive: true });
  else renameSync(draft, folder);
  return folder;
}

async function downloadHostsDocker(folder) {
  mkdirSync(join(folder, "partial"));
  // A vendor's archive that cannot be reached must not fail this.
  await $({ quiet: true, nothrow: true })`apt-get update`;
  await $({
    quiet: true,
  })`apt-get install --yes --download-only --no-install-recommends -o Dir::Cache::archives=${folder} docker.io xz-utils`;
}

/** Debian 13's runc needs a newer C library than Debian 12 has, so the host's release supplies that one. */
async function downloadDebian13Docker(folder) {
  const apt = aptClient({ platform: "linux-64", scratch: join(folder, "apt"), run: runProgram });
  const packages = await apt.resolve(["docker.io"], []);
  await apt.download(
    packages.filter(({ name }) => ["docker.io", "containerd"].includes(name)),
    folder,
  );
}

/**
 * Starts Docker with its own socket, data folder and network namespace, which has no uplink. It is the host's Debian's,
 * or with `containerdStore` Debian 13's.
 */
export async function startDocker({ containerdStore = false } = {}) {
  const tools = [await unpack("docker-tools", downloadHostsDocker)];
  if (containerdStore) tools.unshift(await unpack("docker-13-tools", downloadDebian13Docker));
  const folder = mkdtempSync("/tmp/airlab-docker-");
  const address = `unix://${folder}/docker.sock`;
  const inTools = (...paths) => tools.flatMap((root) => paths.map((path) => join(root, path))).join(":");
  const env = {
    PATH: `${inTools("usr/sbin", "usr/bin")}:/usr/sbin:/usr/bin`,
    LD_LIBRARY_PATH: inTools("usr/lib/x86_64-linux-gnu", "lib/x86_64-linux-gnu"),
  };
  const settings = containerdStore
    ? { features: { "containerd-snapshotter": true } }
    : { "deprecated-key-path": join(folder, "key.json") };
  writeFileSync(join(folder, "daemon.json"), JSON.stringify(settings));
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
