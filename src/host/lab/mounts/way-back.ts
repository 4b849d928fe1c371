import { lstat, stat } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { readText } from "../../../shared/system/files.ts";
import { printable } from "../../../shared/text/printable.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import { realPathOf } from "../../system/real-path.ts";
import { firstOf, type JournalEvent } from "../journal/entry.ts";
import { walk } from "./walk.ts";

/** Files that a tool on the host runs or obeys without being asked to. */
const FILES = [
  String.raw`\.envrc|\.env|\.?mise(\.local)?\.toml|\.npmrc|\.gdbinit|\.lldbinit`,
  String.raw`\.(bash|z|csh|tcsh|ksh)rc|\.zshrc|\.zshenv|\.(bash_|z)?profile|\.(bash_)?login|\.gitconfig`,
  String.raw`.*\.code-workspace|\.dir-locals\.el|\.exrc|\.l?vimrc|\.nvim(rc|\.lua)`,
  String.raw`\.git|\.gitmodules|\.pre-commit-config\.yaml|\.?lefthook(-local)?\.ya?ml|\.gitlab-ci\.yml|Jenkinsfile`,
  String.raw`lab\.yaml|lab\.lock\.json|(docker-)?compose(\.override)?\.ya?ml|opencode\.jsonc?|\.mcp\.json|\.devcontainer\.json`,
  String.raw`\.synopsys_\w+\.setup|\.cdsinit|\.simvisionrc|modelsim\.tcl|\.tclshrc|Vivado_init\.tcl`,
];
/** Folders whose files are all such. */
const FOLDERS = String.raw`\.vscode|\.idea|\.zed|\.devcontainer|\.husky|\.githooks|\.claude|\.cursor|\.opencode|\.ssh|\.github/workflows|\.local/bin|\.config`;

const IS_FILE = new RegExp(`^(${FILES.join("|")})$`, "i");
const IN_FOLDER = new RegExp(`(^|/)(${FOLDERS})(/|$)`, "i");
const IN_GIT = /^(config|config\.worktree|commondir|hooks)$/;
const USUAL_COMMONDIR = "../..\n";
const SHOWN = 20;

/**
 * Those of them in a workspace that have changed since a time, by anyone's hand. It goes by the inode's change time,
 * which a program cannot set. `depth` limits how far down it looks.
 */
export async function changedSince(home: Home, workspace: string, since: number, depth?: number): Promise<string[]> {
  const isNew = async (path: string) =>
    (await Promise.allSettled([lstat(path), stat(path)])).some(
      (is) => is.status === "fulfilled" && is.value.ctimeMs >= since,
    );
  const state = realPathOf(home.root);
  const skips = (folder: string) => folder === state || basename(folder) === "node_modules";
  const gitFolders = new Set<string>();
  const changed: string[] = [];
  for await (const { folder, entries, isGit } of walk(workspace, skips, depth)) {
    if (isGit) gitFolders.add(folder);
    const name = relative(workspace, folder);
    const isHooks = basename(folder) === "hooks" && gitFolders.has(join(folder, ".."));
    const isWorktree = basename(join(folder, "..")) === "worktrees";
    // A folder that was prepared under another name has old files, and is new itself.
    const isMoved = (isHooks || IN_FOLDER.test(name)) && (await isNew(folder));
    for (const entry of entries.filter((each) => !each.isDirectory())) {
      const path = join(name, entry.name);
      const counts = isHooks
        ? !entry.name.endsWith(".sample")
        : ((isGit || isWorktree) && IN_GIT.test(entry.name)) || IS_FILE.test(entry.name) || IN_FOLDER.test(path);
      const isUsual =
        isWorktree && entry.name === "commondir" && entry.isFile() && (await leadsHome(join(folder, entry.name)));
      if (counts && !isUsual && (isMoved || (await isNew(join(folder, entry.name))))) changed.push(path);
    }
  }
  return changed.sort();
}

async function leadsHome(commondir: string): Promise<boolean> {
  const size = (await stat(commondir).catch(() => undefined))?.size;
  return size === USUAL_COMMONDIR.length && (await readText(commondir).catch(() => "")) === USUAL_COMMONDIR;
}

/** Tells the user of them, and returns what the journal should get. */
export async function announceChanges(
  job: Job,
  workspace: string,
  since: number,
  depth?: number,
): Promise<JournalEvent[]> {
  const files = await changedSince(job.home, workspace, since, depth);
  if (files.length === 0) return [];
  job.progress({ type: "notice", text: describeChanged(workspace, files) });
  return [{ kind: "changed", workspace, files: firstOf(files) }];
}

function describeChanged(workspace: string, files: string[]): string {
  const more = files.length > SHOWN ? [`and ${files.length - SHOWN} more`] : [];
  return [
    `These changed in ${printable(workspace)} while the lab could write there. Tools on this machine run or obey them unasked, so read them first:`,
    ...[...files.slice(0, SHOWN), ...more].map((file) => `  ${printable(file)}`),
  ].join("\n");
}
