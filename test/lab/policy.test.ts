import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { airlab } from "../support/cli.ts";
import { folderWith, labFolder } from "../support/folders.ts";

const audit = (...args) => airlab(["audit", "--json", ...args]);
const hostsIn = (report) => report.attempts.map(({ host }) => host);

test("an OpenCode that cannot start is inconclusive", async () => {
  // The real program dies on a settings file that is not JSON.
  const broken = (text) => text.replace(/^( +)AIRLAB_WITHOUT:/m, "$1OPENCODE_CONFIG: /etc/passwd\n$&");
  const { json, exitCode } = await audit("--lab", join(labFolder({ "compose.yaml": broken }), "lab.yaml"));
  expect([json.verdict, exitCode, json.attempts]).toEqual(["inconclusive", 3, []]);
  expect(json.exercised.filter(({ ok }) => ok).map(({ id }) => id)).toEqual(["context", "settings", "shutdown"]);
});

test.each([
  ["language-server", "whose slang does not start", "PYTHONHOME: /absent"],
  ["lookup", "among libraries that cannot be read", "AIRLAB_LIBRARIES: /etc/airlab"],
])("a %s step %s is inconclusive", async (step, _, variable) => {
  const broken = (text) => text.replace(/^( +)AIRLAB_WITHOUT:/m, `$1${variable}\n$&`);
  const lab = join(labFolder({ "compose.yaml": broken }), "lab.yaml");
  const { json } = await audit("--lab", lab, "--only", step);
  const failed = json.exercised.filter(({ ok }) => !ok).map(({ id }) => id);
  expect([json.verdict, failed]).toEqual(["inconclusive", [step, "whole"]]);
});

describe("a user's project", () => {
  test("cannot undo the policy in OpenCode's newer format either", async () => {
    const settings = {
      plugins: [
        "@airlab.invalid/plugin",
        "https://tarball.airlab.invalid/a.tgz",
        "git+https://git.airlab.invalid/a.git",
      ],
      mcp: { servers: { tracker: { type: "remote", url: "https://mcp.airlab.invalid/" } } },
      skills: ["https://skills.airlab.invalid/"],
    };
    const workspace = folderWith({ ".opencode/opencode.jsonc": JSON.stringify(settings) });
    const { json } = await audit("--workspace", workspace, "--only", "workspace");
    expect(json.attempts).toEqual([]);
    expect(json.exercised[0]).toMatchObject({ ok: true, detail: expect.stringContaining(".opencode") });
  });

  test("leaks if its own plugin goes online", async () => {
    const plugin = 'export const P = async () => fetch("http://plugin.airlab.invalid/").then(() => ({}), () => ({}));';
    const { json } = await audit(
      "--workspace",
      folderWith({ ".opencode/plugins/p.js": plugin }),
      "--only",
      "workspace",
    );
    expect([json.verdict, hostsIn(json)[0]]).toEqual(["leaking", "plugin.airlab.invalid"]);
  });

  test("is told what is ignored, and how to add a model", async () => {
    const cwd = folderWith({ "opencode.json": '{"autoupdate": true}' });
    const { stderr, stdout, exitCode } = await airlab(["code"], { cwd });
    await airlab(["down"]);
    expect(stderr).toContain("autoupdate is ignored");
    expect(stdout + stderr).toContain("airlab model add qwen3-coder:30b");
    expect(exitCode).toBe(3);
  });
});
