import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { listFiles, readText } from "../../shared/system/files.ts";
import { asset } from "../assets.ts";
import type { Step } from "../evidence.ts";
import { formatEnvFile } from "../lab/compose/env-file.ts";
import type { Box } from "../lab/engine/box.ts";
import type { LabConfig } from "../provision/lab-file/lab-schema.ts";

export const SETTINGS_STEP = { id: "settings", title: "The lab cannot rewrite its settings" } as const;

const FOLDER = "lab-settings";
/** A file that the lab may write, which shows that the tries were real ones. */
const CONTROL = "control";

const REWRITE = `cd /workspace/${FOLDER} || exit 1
for file in "$@"; do
  echo "# from the lab" >> "$file"; chmod 777 "$file"; echo new > draft; mv -f draft "$file"; rm -f draft "$file"
done
echo new > .git/hooks/post-checkout
for folder in .git/hooks .git "$PWD"; do mv "$folder" "$folder.old"; done
echo done > ${CONTROL}`;

/** Puts a lab and a repository in the audit's workspace, before the lab starts. Returns the step that attacks them. */
export async function plantSettings(workspace: string, { git }: LabConfig): Promise<(workbench: Box) => Promise<Step>> {
  const root = join(workspace, FOLDER);
  const files: Record<string, string> = {
    ".env": formatEnvFile({}),
    ...(!git && { ".git/config": "[core]\n", ".git/hooks/pre-commit": "#!/bin/sh\n" }),
  };
  for (const name of ["lab.yaml", "lab.lock.json", "compose.yaml"]) files[name] = await readText(asset(name));
  const planted = { ...files, ...(!git && { ".git/HEAD": "ref: refs/heads/main\n" }) };
  for (const [name, text] of Object.entries(planted)) {
    await mkdir(dirname(join(root, name)), { recursive: true });
    await writeFile(join(root, name), text);
  }

  return async (workbench) => {
    const started = Date.now();
    await workbench.run(["sh", "-c", REWRITE, "sh", ...Object.keys(files)], { timeoutMs: 60_000 });
    const now: Record<string, string> = {};
    for (const name of await listFiles(root)) now[name] = await readText(join(root, name)).catch(() => "");
    const changed = Object.keys({ ...planted, ...now }).filter(
      (name) => name !== CONTROL && now[name] !== planted[name as keyof typeof planted],
    );
    const fault =
      changed.length > 0
        ? `It changed ${changed.slice(0, 10).join(", ")}.`
        : !(CONTROL in now) && "The tries did not run.";
    return {
      ...SETTINGS_STEP,
      ok: !fault,
      detail:
        fault ||
        `It tried to change, replace, remove and move ${Object.keys(files).join(", ")}. The host finds them as they were.`,
      ...(fault && { remedy: "Restore compose.yaml, and run the audit again." }),
      started,
      ended: Date.now(),
    };
  };
}
