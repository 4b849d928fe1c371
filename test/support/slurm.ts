import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { hostname } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { $ } from "zx";
import { homeAt, nameOfHome } from "../../src/host/home.ts";
import { debianTool } from "./tools.ts";

const PACKAGES = ["slurmctld", "slurmd", "slurm-client", "slurm-wlm-basic-plugins", "munge", "libmunge2", "libhwloc15"];
const NODES = { n1: 17001, n2: 17002 };

/**
 * Debian's Slurm with two nodes, in a network namespace that has no uplink. It needs root. Each node has a process
 * namespace too, so `kill` ends all that runs there, as a power cut does. `env` is for whoever submits.
 */
export async function startSlurm() {
  const root = mkdtempSync("/var/tmp/airlab-slurm-");
  chmodSync(root, 0o755);
  const [files, bin, disk] = ["files", "bin", "disk"].map((name) => join(root, name));
  for (const folder of [files, bin, disk, join(root, "state")]) mkdirSync(folder);
  chmodSync(disk, 0o1777);
  for (const name of PACKAGES) await $`cp -a ${await debianTool(name)}/usr ${files}`;
  const libraries = join(
    files,
    "usr/lib",
    readdirSync(join(files, "usr/lib")).find((name) => name.includes("-linux-")),
  );
  const [conf, munge] = [join(root, "slurm.conf"), join(root, "munge.sock")];
  const own = { SLURM_CONF: conf, LD_LIBRARY_PATH: `${libraries}:${libraries}/slurm-wlm` };
  const program = (name) => join(files, "usr/sbin", name);
  const settings = Object.entries(own).map((pair) => pair.join("="));

  // slurmd starts slurmstepd with an environment of its own.
  writeFileSync(join(bin, "stepd"), `#!/bin/sh\nexec env ${settings.join(" ")} ${program("slurmstepd-wlm")} "$@"\n`, {
    mode: 0o755,
  });
  writeFileSync(join(root, "munge.key"), randomBytes(64), { mode: 0o600 });
  writeFileSync(
    conf,
    `ClusterName=test
SlurmctldHost=${hostname()}(127.0.0.1)
SlurmUser=root
PluginDir=${libraries}/slurm-wlm
AuthInfo=socket=${munge}
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdTimeout=6
MailProg=/bin/true
StateSaveLocation=${root}/state
SlurmdSpoolDir=${root}/spool-%n
SlurmctldPidFile=${root}/ctld.pid
SlurmdPidFile=${root}/%n.pid
SlurmctldLogFile=${root}/ctld.log
SlurmdLogFile=${root}/%n.log
${Object.entries(NODES)
  .map(
    ([name, port]) =>
      `NodeName=${name} NodeHostname=${hostname()} NodeAddr=127.0.0.1 Port=${port} CPUs=1 RealMemory=8000`,
  )
  .join("\n")}
PartitionName=sim Nodes=n1,n2 Default=YES State=UP
`,
  );

  const started = [];
  const servers = [];
  const start = (command, stdio = "ignore") => {
    const child = spawn(command[0], command.slice(1), { env: { ...process.env, ...own }, stdio });
    started.push(child);
    return child;
  };
  const alone = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"];
  // Slurm's name lookups fail unless lo has an address beside 127.0.0.1.
  const munged = `ip link set lo up && ip address add 192.0.2.1/32 dev lo && exec ${program("munged")} --foreground --force --socket=${munge} --key-file=${root}/munge.key --pid-file=${root}/munge.pid --seed-file=${root}/munge.seed`;
  const network = start(["unshare", "--net", "sh", "-c", munged]);
  while (!existsSync(munge) && network.exitCode === null) await sleep(100);
  const inside = ["nsenter", `--net=/proc/${network.pid}/ns/net`];
  start([...inside, ...alone, program("slurmctld-wlm"), "-D"]);
  // The shell reaps what the jobs leave.
  const slurmd = (name) => [
    "bash",
    "-c",
    '"$@"; true',
    "node",
    program("slurmd-wlm"),
    "-D",
    "-N",
    name,
    "-d",
    join(bin, "stepd"),
  ];
  const nodes = Object.fromEntries(
    Object.keys(NODES).map((name) => [name, start([...inside, ...alone, ...slurmd(name)])]),
  );

  for (const name of ["sbatch", "squeue", "scancel", "sinfo"])
    writeFileSync(join(bin, name), `#!/bin/sh\nexec env ${settings.join(" ")} ${files}/usr/bin/${name} "$@"\n`, {
      mode: 0o755,
    });
  const ask = async (name, ...args) =>
    (await $({ nothrow: true, quiet: true })`${inside} ${join(bin, name)} ${args}`).stdout.trim();
  while ((await ask("sinfo", "--noheader", "--format=%D %T")) !== "2 idle") await sleep(300);

  const kill = async (child) =>
    child.exitCode ?? child.signalCode ?? (child.kill("SIGKILL") && (await once(child, "exit")));
  return {
    /** What goes before a command that submits. */
    prefix: inside,
    env: { PATH: `${bin}:${process.env.PATH}`, AIRLAB_LOCAL_DISK: disk, AIRLAB_ENGINE: "private" },
    bin,
    disk,
    ask,
    /** Makes a server on this machine's loopback answer at the same address on the nodes', through a socket file. */
    async forward(url) {
      const [port, socket] = [Number(new URL(url).port), join(root, "forward.sock")];
      servers.push(
        createServer((client) => pipeline(client, connect(port, "127.0.0.1"), client, () => {})).listen(socket),
      );
      const script = `net.createServer((c) => stream.pipeline(c, net.connect("${socket}"), c, () => {})).listen(${port}, "127.0.0.1", () => console.log())`;
      await once(start([...inside, process.execPath, "-e", script], "pipe").stdout, "data");
      return url;
    },
    kill: (name) => kill(nodes[name]),
    async stop() {
      for (const server of servers) server.close();
      for (const child of started.toReversed()) await kill(child);
      const homes = readdirSync(disk).flatMap((node) =>
        readdirSync(join(disk, node)).map((slot) => join(disk, node, slot)),
      );
      for (const path of [root, ...homes.map((home) => join("/tmp", nameOfHome(homeAt(home))))])
        rmSync(path, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}
