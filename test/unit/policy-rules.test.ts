import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { ollamaEnv } from "../../src/ollama/ollama-env.ts";
import { permissionsSchema } from "../../src/shared/policy/permissions.ts";
import { loadRules, ruleFor, rulesInForce } from "../../src/shared/policy/rules.ts";
import { parseYaml } from "../../src/shared/text/yaml-file.ts";
import { endpointFromEnv } from "../../src/workbench/agent/opencode/endpoint.ts";
import { fillGrammarCache, loadGrammars } from "../../src/workbench/agent/opencode/grammars.ts";
import { hideCommands } from "../../src/workbench/agent/opencode/hide-commands.ts";
import { needsModel } from "../../src/workbench/agent/opencode/launch.ts";
import { policyEnv } from "../../src/workbench/agent/opencode/policy-env.ts";

const rules = await loadRules("policy");

async function scratch() {
  const dir = await mkdtemp(join(tmpdir(), "airlab-policy-"));
  onTestFinished(() => rm(dir, { recursive: true }));
  return dir;
}

describe("rules", () => {
  test("each has its own id, a means, and a row in the manual", async () => {
    const manual = await readFile("docs/policy.md", "utf8");
    expect(new Set(rules.map(({ id }) => id)).size).toBe(rules.length);
    for (const rule of rules) {
      expect(rule.env ?? rule.config ?? rule.filter ?? rule.command ?? rule.grammars, rule.id).toBeDefined();
      expect(manual).toContain(`| \`${rule.id}\` `);
    }
  });

  test.each([
    [{ host: "Models.OpenCode.ai." }, "model-catalogue"],
    [{ host: "registry.example", process: "opencode" }, "npm-install"],
    [{ host: "github.com", process: "opencode", command: "/opt/opencode/opencode serve --port=0" }, "ripgrep"],
    [{ host: "github.com", process: "opencode", command: "/opt/opencode/opencode" }, "grammars"],
    [{ host: "ollama.com", process: "ollama" }, "ollama-cloud"],
    [{ host: "github.com", process: "curl" }, undefined],
    [{ host: "ollama.com.invalid" }, undefined],
    [{}, undefined],
  ])("%j is put down to %s", (attempt, id) => {
    expect(ruleFor(attempt, rules)).toBe(id);
  });

  test("dropping one leaves the others, and the context", () => {
    const ollama = (without) => ollamaEnv(rulesInForce(rules, "ollama", without), 8192);
    expect(ollama("ripgrep")).toMatchObject({ OLLAMA_NO_CLOUD: "1", OLLAMA_CONTEXT_LENGTH: "8192" });
    expect(ollama("ripgrep,ollama-cloud")).not.toHaveProperty("OLLAMA_NO_CLOUD");
  });

  test("a dropped command leaves the rest of its folder on PATH", async () => {
    const dir = await scratch();
    for (const name of ["rg", "git"]) await writeFile(join(dir, name), name);
    const [copy, other] = (await hideCommands(`${dir}:/no/such/folder`, ["rg"])).split(":");
    onTestFinished(() => rm(copy, { recursive: true }));
    expect([await readdir(copy), other]).toEqual([["git"], "/no/such/folder"]);
  });
});

describe("the launcher", () => {
  test("gives OpenCode the context, and keeps a user's text from being expanded", () => {
    const permissions = { bash: { "echo {env:HOME}": "deny" } };
    const endpoint = { url: "http://127.0.0.1:1/v1", models: ["m"] };
    const text = policyEnv(rules, {}, { context: 8192, permissions }, endpoint).OPENCODE_CONFIG_CONTENT;
    expect(text).not.toContain("{env:");
    expect(JSON.parse(text).permission).toEqual({ ...permissions, webfetch: "deny", websearch: "deny" });
    expect(JSON.parse(text).provider.lab.models.m.limit.context).toBe(8192);
  });

  test.each(["https://model.invalid/v1", "http://127.0.0.1@model.invalid/", "127.0.0.1:80"])("refuses %s", (url) => {
    expect(() => endpointFromEnv({ AIRLAB_ENDPOINT: url, AIRLAB_MODEL: "m" })).toThrow("not an address in the lab");
  });

  test("needs a model only to prompt one", () => {
    expect([[], ["--continue"], ["run", "stats"], ["serve"]].map(needsModel)).not.toContain(false);
    expect([["--version"], ["models"], ["run", "--help"]].map(needsModel)).not.toContain(true);
  });
});

describe("lab.yaml's permissions", () => {
  const parse = (text) => parseYaml(text, permissionsSchema, "lab.yaml");

  test("take an action or patterns", () => {
    expect(parse('edit: deny\nbash: { "rm *": deny }')).toEqual({ edit: "deny", bash: { "rm *": "deny" } });
  });

  test.each([
    ["edit: ask", "hang"],
    ['bash: { "rm *": ask }', "hang"],
    ["webfetch: allow", "only be denied"],
    ["bsh: deny", 'Did you mean "bash"'],
    ['"*": allow', "Use one of"],
  ])("refuse %s", (text, remedy) => {
    expect(() => parse(text)).toThrow(expect.objectContaining({ remedy: expect.stringContaining(remedy) }));
  });
});

describe("grammars", () => {
  test("come from packages that the image has", async () => {
    const listed = await readFile("images/workbench/npm.txt", "utf8");
    for (const { from, query } of Object.values(await loadGrammars("policy/grammars.yaml"))) {
      expect(query !== undefined).toBe(from.length > 0);
      for (const name of from) expect(listed).toContain(`\n${name}@`);
    }
  });

  test("fill the cache with no empty file, and repair it", async () => {
    const dir = await scratch();
    await mkdir(join(dir, "pkg/queries"), { recursive: true });
    await writeFile(join(dir, "pkg/c.wasm"), "grammar");
    await writeFile(join(dir, "pkg/queries/highlights.scm"), "query");
    const grammars = { c: { wasm: "c.wasm", from: ["pkg"], query: "ab" }, r: { wasm: "r.wasm", from: [] } };
    const cached = (name) => join(dir, "opentui/tree-sitter", name);
    await fillGrammarCache(grammars, dir, dir);
    await writeFile(cached("languages/c.wasm"), "");
    await fillGrammarCache(grammars, dir, dir);
    const names = ["languages/c.wasm", "queries/c-c21.scm", "languages/r.wasm"];
    const contents = await Promise.all(names.map((name) => readFile(cached(name), "utf8")));
    expect(contents).toEqual(["grammar", "query", "placeholder\n"]);
  });
});
