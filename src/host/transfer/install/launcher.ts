import { appendFile, lstat, mkdir, readFile, readlink, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { exists, ifPresent, readText } from "../../../shared/system/files.ts";
import { shellQuote } from "../../../shared/text/shell-quote.ts";
import type { Home } from "../../home.ts";
import { installPaths, versionPaths } from "../../provision/lab-file/installed.ts";
import { prefixOf } from "./system.ts";
import { replaceLink, type Version } from "./versions.ts";

/** Where the user's shell looks for commands, and how it can be told of another folder. */
export interface Shell {
  binFolder: string;
  userHome: string;
  path: string;
}

const STARTUP_FILES = [".profile", ".bash_profile", ".bashrc", ".zshrc", ".cshrc", ".tcshrc"];

export function shellFor({ system }: Home, binFolder?: string): Shell {
  const userHome = homedir();
  const usual = join(system ? prefixOf(system) : join(userHome, ".local"), "bin");
  return { binFolder: resolve(binFolder ?? usual), userHome, path: process.env.PATH ?? "" };
}

export function launcherText(home: Home, { folder }: Version): string {
  const { node, cli, launcher } = versionPaths(folder);
  const ownHome = `[ -n "\${AIRLAB_HOME:-}" ] || AIRLAB_HOME=${shellQuote(home.root)}\nexport AIRLAB_HOME\n`;
  return `#!/bin/sh
${home.system ? "" : ownHome}AIRLAB_LAUNCHER=${shellQuote(launcher)}
export AIRLAB_LAUNCHER
exec ${shellQuote(node)} ${shellQuote(cli)} "$@"
`;
}

export function commandIn({ binFolder }: Shell): string {
  return join(binFolder, "airlab");
}

/** Whether the command's name belongs to something that no install put there. */
export async function isTaken(shell: Shell): Promise<boolean> {
  const command = commandIn(shell);
  const info = await ifPresent(lstat(command));
  return (
    info !== undefined &&
    !(info.isSymbolicLink() && (await readlink(command)).endsWith("/installed/current/bin/airlab"))
  );
}

/** Links the command, and returns the start-up files that were told of its folder, unless that is on PATH. */
export async function putOnPath(home: Home, shell: Shell): Promise<string[] | undefined> {
  const { binFolder, userHome, path } = shell;
  await mkdir(binFolder, { recursive: true });
  await replaceLink(commandIn(shell), versionPaths(installPaths(home).current).launcher);
  if (path.split(delimiter).some((folder) => folder && resolve(folder) === binFolder)) return undefined;

  // How a site sets its users' PATH is the administrator's business.
  if (home.system) return [];
  const told: string[] = [];
  for (const name of STARTUP_FILES) {
    const file = join(userHome, name);
    // A new .bash_profile would hide .profile, so only the plainest is ever made.
    if (name !== ".profile" && !(await exists(file))) continue;
    const line = pathLine(name, binFolder);
    try {
      if (!(await ifPresent(readText(file)))?.includes(line)) await appendFile(file, added(line));
      told.push(file);
    } catch {
      // A site may keep start-up files read-only. The caller prints the command's whole path then.
    }
  }
  return told;
}

const pathLine = (file: string, folder: string): string =>
  `${file.includes("csh") ? "setenv PATH " : "export PATH="}${shellQuote(folder)}:"$PATH"`;
const added = (line: string): string => `\n# Added by airlab.\n${line}\n`;

/** Undoes `putOnPath`, if the command is this install's. Says whether it was. */
export async function takeOffPath(home: Home, command: string, { userHome }: Shell): Promise<boolean> {
  const target = await readlink(command).catch(() => undefined);
  if (target !== versionPaths(installPaths(home).current).launcher) return false;
  await rm(command);
  for (const name of home.system ? [] : STARTUP_FILES) {
    const [file, lines] = [join(userHome, name), Buffer.from(added(pathLine(name, dirname(command))))];
    const bytes = await ifPresent(readFile(file));
    const at = bytes?.indexOf(lines) ?? -1;
    // In place, since it may be a link. One that is read-only by now stays as it is.
    if (bytes && at >= 0)
      await writeFile(file, Buffer.concat([bytes.subarray(0, at), bytes.subarray(at + lines.length)])).catch(() => {});
  }
  return true;
}
