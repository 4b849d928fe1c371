import { appendFile, lstat, mkdir, readlink } from "node:fs/promises";
import { delimiter, join, resolve } from "node:path";
import { exists, ifPresent, readText } from "../../../shared/system/files.ts";
import type { Home } from "../../home.ts";
import { installPaths, versionPaths } from "../../provision/lab-file/installed.ts";
import { shellQuote } from "../../text/shell-quote.ts";
import { replaceLink, type Version } from "./versions.ts";

/** Where the user's shell looks for commands, and how it can be told of another folder. */
export interface Shell {
  binFolder: string;
  userHome: string;
  path: string;
}

/** Both sh and csh read this form. */

export function launcherText(home: Home, { folder }: Version): string {
  const { node, cli, launcher } = versionPaths(folder);
  return `#!/bin/sh
[ -n "\${AIRLAB_HOME:-}" ] || AIRLAB_HOME=${shellQuote(home.root)}
AIRLAB_LAUNCHER=${shellQuote(launcher)}
export AIRLAB_HOME AIRLAB_LAUNCHER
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

  const lines = {
    sh: `export PATH=${shellQuote(binFolder)}:"$PATH"`,
    csh: `setenv PATH ${shellQuote(binFolder)}:"$PATH"`,
  };
  const told: string[] = [];
  for (const name of [".profile", ".bash_profile", ".bashrc", ".zshrc", ".cshrc", ".tcshrc"]) {
    const file = join(userHome, name);
    // A new .bash_profile would hide .profile, so only the plainest is ever made.
    if (name !== ".profile" && !(await exists(file))) continue;
    const line = name.includes("csh") ? lines.csh : lines.sh;
    try {
      if (!(await ifPresent(readText(file)))?.includes(line)) await appendFile(file, `\n# Added by airlab.\n${line}\n`);
      told.push(file);
    } catch {
      // A site may keep start-up files read-only. The caller prints the command's whole path then.
    }
  }
  return told;
}
