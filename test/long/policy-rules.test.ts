import { describe, expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { loadRules } from "../../src/shared/policy/rules.ts";
import { airlab } from "../support/cli.ts";
import { folderWith } from "../support/folders.ts";

const rules = await loadRules(asset("policy"));

/** The step that shows each rule's leak, and the host that is then tried. */
const LEAKS = {
  "model-catalogue": ["plugin", /^models\.opencode\.ai$/],
  "npm-install": ["plugin", /^registry\./],
  autoupdate: ["terminal-ui", /^registry\./],
  ripgrep: ["search", /^github\.com$/],
  grammars: ["terminal-ui", /^github\.com$/],
  "language-servers": ["languages", /github\.com$/],
  "cloud-providers": ["project", /^provider\.airlab\.invalid$/],
  "web-tools": ["web-tools", /^webfetch\.airlab\.invalid$/],
  "remote-mcp": ["project", /^mcp\.airlab\.invalid$/],
  "remote-instructions": ["project", /^skills\.airlab\.invalid$/],
  "git-remotes": ["project", /^git\.airlab\.invalid$/],
  "ollama-cloud": ["web-page", /^ollama\.com$/],
};

const audit = (...args) => airlab(["audit", "--json", ...args]);
const hostsIn = (report) => report.attempts.map(({ host }) => host);

test("stock OpenCode and stock Ollama leak, by name", async () => {
  const { json, exitCode } = await audit("--without", "all", "--only", "plugin");
  expect([json.verdict, exitCode]).toEqual(["leaking", 1]);
  expect(hostsIn(json)).toEqual(
    expect.arrayContaining(["models.opencode.ai", "ollama.com", expect.stringMatching(/^registry\./)]),
  );
});

test("a leak in the full audit, whose steps run side by side, is found and placed", async () => {
  const plugin = `import { spawnSync } from "node:child_process";
    export const P = async () => {
      spawnSync("node", ["-e", "fetch(process.argv[1])", "http://child.airlab.invalid/"]);
      return fetch("http://plugin.airlab.invalid/").then(() => ({}), () => ({}));
    };`;
  const { json, exitCode } = await audit("--workspace", folderWith({ ".opencode/plugins/p.js": plugin }));
  expect([json.verdict, exitCode]).toEqual(["leaking", 1]);
  expect(new Set(hostsIn(json))).toEqual(new Set(["child.airlab.invalid", "plugin.airlab.invalid"]));
  // Steps that work in a folder below the workspace load its plugin too.
  const inStep = json.attempts.filter(({ step, orStep }) => [step, orStep].includes("workspace"));
  expect(new Set(hostsIn({ attempts: inStep }))).toEqual(new Set(hostsIn(json)));
  for (const { step, orStep, host } of json.attempts)
    expect([step, host.startsWith("plugin") ? orStep : undefined]).toEqual([expect.any(String), undefined]);
});

describe("each rule earns its place", () => {
  test("or says that it is a second line of defence", () => {
    expect(Object.keys(LEAKS)).toEqual(rules.filter(({ secondLine }) => !secondLine).map(({ id }) => id));
  });

  test.each(Object.entries(LEAKS))("without %s", async (rule, [step, host]) => {
    const { json } = await audit("--without", rule, "--only", step);
    expect(json.verdict).toBe("leaking");
    expect(json.attempts).toContainEqual(expect.objectContaining({ host: expect.stringMatching(host), rule }));
  });

  test("the second lines alone stop nothing, even over a soak", async () => {
    const ids = rules.filter(({ secondLine }) => secondLine).map(({ id }) => id);
    const { json } = await audit("--without", ...ids, "--only", "languages", "project", "--soak", "2s");
    expect(json.attempts).toEqual([]);
    expect(json.exercised.filter(({ ok }) => ok).map(({ id }) => id)).toEqual([
      "languages",
      "project",
      "soak",
      "shutdown",
    ]);
  });
});
