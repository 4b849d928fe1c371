import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { $ } from "zx";
import { airlab, startAirlab } from "./cli.ts";

/** Real accounts, made as an administrator makes them, with homes in `root`. They share the group `team`. */
export async function makeTeam(root, names) {
  const team = `airlab-${randomBytes(3).toString("hex")}`;
  const made = [];
  await $`groupadd ${team}`;
  async function remove() {
    for (const login of made) await $({ quiet: true, nothrow: true })`userdel --force ${login}`;
    await $`groupdel ${team}`;
  }
  const users = {};
  for (const name of names) {
    const [login, home] = [`${team}-${name}`, join(root, name)];
    await $`useradd --create-home --home-dir ${home} --groups ${team} ${login}`.catch((error) =>
      remove().then(() => Promise.reject(error)),
    );
    made.push(login);
    const [uid, gid] = await Promise.all(["-u", "-g"].map(async (flag) => Number(await $`id ${flag} ${login}`)));
    users[name] = { login, home, uid, gid };
  }
  const gid = Number(new RegExp(`^${team}:x:(\\d+)`, "m").exec(readFileSync("/etc/group", "utf8"))[1]);
  return { gid, users, remove };
}

/** Runs `command` as a user would after a login, with no uplink. `groups` replaces those of /etc/group. */
export function sessionOf(
  { uid, gid, home },
  command,
  { groups, umask = "022", env = [], network = ["unshare", "--net"] } = {},
) {
  const prefix = [
    ...[...network, "setpriv", `--reuid=${uid}`, `--regid=${gid}`],
    groups ? (groups.length > 0 ? `--groups=${groups}` : "--clear-groups") : "--init-groups",
    ...["env", "-i", `HOME=${home}`, "PATH=/usr/bin:/bin", "NO_COLOR=1", ...env],
    ...["sh", "-c", `umask ${umask}; exec "$@"`, "sh"],
  ];
  const options = (cwd = home) => ({ prefix, cwd, program: [command] });
  return {
    run: (args, cwd) => airlab(args, options(cwd)),
    start: (args, cwd) => startAirlab(args, options(cwd)),
    inLab: (line, cwd) => airlab(["exec", "--", "sh", "-c", line], options(cwd)),
    onHost: (line, cwd) => airlab(["-c", line], { ...options(cwd), program: ["sh"] }),
  };
}
