import { mkdir, readFile, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { writeAtomically } from "../../../shared/system/files.ts";
import { type Home, localFolder, nameOfHome } from "../../home.ts";
import { runcAt } from "./private-install.ts";

export interface PrivatePaths {
  /** Sockets and run-time state. A socket's path may have 108 bytes, so this cannot lie under AIRLAB_HOME. */
  run: string;
  socket: string;
  /** On a local disk: what follows lies in it. */
  state: string;
  config: string;
  storage: string;
  log: string;
  /** A link to the programs that it was last started from. */
  current: string;
  /** For descriptions of GPUs, where the user cannot write /etc/cdi. */
  cdi: string;
  /** The images of a system install, which it reads and cannot change. */
  sharedImages?: string;
}

export const sharedImagesOf = (system: string): string => join(system, "engine", "shared");

export function privatePaths(home: Home): PrivatePaths {
  const run = join("/tmp", nameOfHome(home));
  const state = localFolder(home) ?? (home.system ? join(home.engine, nameOfHome(home)) : home.engine);
  return {
    run,
    socket: join(run, "engine.sock"),
    state,
    config: join(state, "config"),
    storage: join(state, "storage"),
    log: join(state, "log.txt"),
    current: join(state, "current"),
    cdi: join(home.root, "cdi"),
    sharedImages: home.system && sharedImagesOf(home.system),
  };
}

/** Writes Podman's configuration, and returns the environment in which it reads no other. */
export async function configurePrivate(paths: PrivatePaths): Promise<NodeJS.ProcessEnv> {
  const quote = JSON.stringify;
  const tools = paths.current;
  const isRoot = process.getuid?.() === 0;
  const files = {
    "containers.conf": `
[containers]
default_ulimits = ${quote(await ulimits())}
default_sysctls = []
log_driver = "k8s-file"
log_size_max = 20000000
http_proxy = false
# Under SELinux, a confined container could not run from a store that has the home's label.
label = false
base_hosts_file = "none"
[network]
network_backend = "netavark"
network_config_dir = ${quote(join(paths.config, "networks"))}
[engine]
# crun refuses hybrid cgroups, and there may be no systemd.
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
lock_type = "file"
cdi_spec_dirs = ${quote(["/etc/cdi", "/var/run/cdi", paths.cdi])}
conmon_path = [${quote(join(tools, "bin/conmon"))}]
# Or conmon refuses a path that is not ASCII.
conmon_env_vars = ["CHARSET=UTF-8"]
helper_binaries_dir = ${quote(["lib/podman", "libexec/podman", "bin"].map((folder) => join(tools, folder)))}
tmp_dir = ${quote(join(paths.run, "libpod"))}
image_copy_tmp_dir = ${quote(join(paths.storage, "tmp"))}
# How long the process that watches a finished command stays, in case its exit code is asked for.
exit_command_delay = 30
[engine.runtimes]
runc = [${quote(join(paths.config, "runc"))}]
`,
    "storage.conf": `
[storage]
driver = "overlay"
graphroot = ${quote(paths.storage)}
runroot = ${quote(join(paths.run, "storage"))}
[storage.options]
additionalimagestores = ${quote([paths.sharedImages ?? []].flat())}
[storage.options.overlay]
# An ordinary user has one user id to give to every file.
ignore_chown_errors = "${!isRoot}"
`,
    "registries.conf": "unqualified-search-registries = []\n",
    ".config/containers/policy.json": quote({ default: [{ type: "insecureAcceptAnything" }] }),
  };
  for (const [name, text] of Object.entries(files)) await writeAtomically(join(paths.config, name), text);
  const shortPath = join(paths.run, "tools");
  await rm(shortPath, { force: true });
  await symlink(tools, shortPath);
  await writeAtomically(join(paths.config, "runc"), await runcAt(tools, shortPath), 0o755);
  await mkdir(join(paths.storage, "tmp"), { recursive: true });
  return {
    PATH: `${join(tools, "bin")}:${process.env.PATH}:/usr/sbin:/usr/bin:/sbin:/bin`,
    HOME: paths.config,
    // Podman looks this name up in /etc/subuid. With a range it would need newuidmap, and would drop the user's groups.
    ...(!isRoot && { USER: "airlab (no subordinate ids)" }),
    TMPDIR: join(paths.storage, "tmp"),
    XDG_RUNTIME_DIR: paths.run,
    CONTAINERS_CONF: join(paths.config, "containers.conf"),
    CONTAINERS_STORAGE_CONF: join(paths.config, "storage.conf"),
    CONTAINERS_REGISTRIES_CONF: join(paths.config, "registries.conf"),
  };
}

/** Podman's defaults can be above this process's hard limits, and then no container starts. */
async function ulimits(): Promise<string[]> {
  const limits = await readFile("/proc/self/limits", "utf8");
  return Object.entries({ nofile: "open files", nproc: "processes" }).map(([name, label]) => {
    const hard = Math.min(
      Number(new RegExp(`^Max ${label} +\\S+ +(\\d+)`, "m").exec(limits)?.[1] ?? Infinity),
      1 << 20,
    );
    return `${name}=${hard}:${hard}`;
  });
}
