import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ignoredInSettings } from "../../src/host/work/code/ignored-settings.ts";
import { ignoredInProject } from "../../src/host/work/code/project.ts";
import { enforce } from "../../src/workbench/agent/opencode/enforce.ts";
import { withoutRemoteSkills } from "../../src/workbench/agent/opencode/without-remote-skills.ts";
import { PROJECTS } from "../../src/workbench/workload/projects.ts";

const enforcement = {
  filters: ["providers", "mcp", "urls"],
  provider: { models: { small: {} } },
  defaults: { doom_loop: "allow" },
  fixed: { bash: { "rm *": "deny" }, webfetch: "deny" },
};

function enforced(settings) {
  const copy = structuredClone(settings);
  enforce(copy, enforcement);
  return copy;
}

/** OpenCode's own reading: the last rule that matches wins. */
function decide(layers, tool, input) {
  const fits = (pattern, text) => new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(text);
  return layers
    .flatMap((layer) => Object.entries(layer))
    .filter(([name]) => fits(name, tool))
    .flatMap(([, rule]) => Object.entries(typeof rule === "string" ? { "*": rule } : rule))
    .findLast(([pattern]) => fits(pattern, input))?.[1];
}

describe("the policy plugin", () => {
  test("keeps what is local, and takes out the rest", () => {
    const local = { a: { command: ["x"] }, b: { url: "http://localhost:9/mcp" } };
    const settings = enforced({
      model: "cloud/large",
      provider: { cloud: {}, lab: { models: { extra: {} } } },
      disabled_providers: ["lab"],
      agent: { build: { model: "cloud/large" }, plan: { model: "lab/small" } },
      mcp: { ...local, c: { url: "https://mcp.invalid" } },
      instructions: ["STYLE.md", "https://style.invalid"],
      skills: { urls: ["https://skills.invalid"] },
    });
    expect(settings).toEqual({
      provider: { lab: enforcement.provider },
      agent: { build: {}, plan: { model: "lab/small" } },
      mcp: local,
      instructions: ["STYLE.md"],
      skills: { urls: [] },
      permission: expect.anything(),
    });
  });

  test("lets a project deny more, and gives a read-only agent nothing", () => {
    const reader = { "*": "deny", read: "allow" };
    const { permission, agent } = enforced({
      permission: { bash: { "git *": "deny" }, doom_loop: "deny" },
      agent: { reader: { permission: reader } },
    });
    expect(decide([permission], "bash", "git push")).toBe("deny");
    expect(decide([permission], "doom_loop", "x")).toBe("deny");
    expect(agent.reader.permission).toEqual(reader);
  });

  test("whatever a project or its agent says, nothing asks and the lab's denials hold", () => {
    const action = fc.constantFrom("allow", "ask", "deny");
    const rule = fc.oneof(action, fc.dictionary(fc.constantFrom("*", "rm *", "rm -r*", "ls"), action));
    const permissions = fc.dictionary(fc.constantFrom("*", "bash", "ba*", "webfetch", "web*", "doom_loop"), rule);
    const holds = (common, own) => {
      const settings = enforced({ permission: common, agent: { a: { permission: own } } });
      const layers = [settings.permission, settings.agent.a.permission];
      expect(JSON.stringify(layers)).not.toContain('"ask"');
      expect(decide(layers, "webfetch", "ls")).toBe("deny");
      expect(decide(layers, "bash", "rm -r x")).toBe("deny");
    };
    fc.assert(fc.property(permissions, permissions, holds), { seed: 1, numRuns: 1000 });
  });

  test("answers for a remote skill index, and hides no other request from the audit", async () => {
    const real = vi.fn(async () => new Response("real"));
    const get = async (url) => (await withoutRemoteSkills(real)(url)).text();
    expect(await get(new URL("https://skills.invalid/index.json"))).toBe('{"skills":[]}');
    expect(await get("https://skills.invalid/api.json")).toBe("real");
    expect(await get("http://127.0.0.1:9/index.json")).toBe("real");
  });
});

describe("what the user is told", () => {
  async function told(files) {
    const dir = await mkdtemp(join(tmpdir(), "airlab 設計 "));
    onTestFinished(() => rm(dir, { recursive: true }));
    for (const [name, content] of Object.entries(files)) {
      await mkdir(dirname(join(dir, name)), { recursive: true });
      await writeFile(join(dir, name), content);
    }
    return (await ignoredInProject(dir)).join("\n");
  }

  test("names each online setting, and its file", async () => {
    const text = await told(PROJECTS.online);
    for (const part of [
      "opencode.json: autoupdate is ignored",
      "provider cloud",
      "npm plugin @airlab.invalid/plugin",
      "remote MCP server tracker",
      "https://instructions.airlab.invalid/style.md",
      "https://skills.airlab.invalid/",
      "reference library",
      '"ask" for edit',
      ".opencode/tui.json: the npm plugin",
      ".opencode/agents/build.md: webfetch stays denied",
      ".opencode/package.json: @airlab.invalid/library",
    ]) {
      expect(text).toContain(part);
    }
  });

  test("is the same for files saved on Windows", async () => {
    const saved = Object.entries(PROJECTS.online).map(([name, text]) => [
      name,
      `\ufeff${text.replaceAll("\n", "\r\n")}`,
    ]);
    expect(await told(Object.fromEntries(saved))).toBe(await told(PROJECTS.online));
  });

  test("is nothing for a local project", async () => {
    const settings = '// ours\n{"plugin": ["./a.ts"], "model": "lab/x", "lsp": false, "permission": {"bash": "deny"},}';
    expect(await told({ "opencode.jsonc": settings, "opencode.json": "", ".opencode/agents/a.md": "Hi" })).toBe("");
  });

  test("names a broken line, and keeps hostile names as text", async () => {
    expect(await told({ "opencode.json": '{\n"a": }' })).toContain("line 2 is not valid JSON");
    expect(await told({ "opencode.json": JSON.stringify({ plugin: ["\x1b[2J"] }) })).not.toContain("\x1b");
  });

  test("copes with settings of any shape", () => {
    const keys = ["plugin", "mcp", "skills", "agent", "permission", "references", "provider", "model", "instructions"];
    const settings = fc.oneof(fc.jsonValue(), fc.dictionary(fc.constantFrom(...keys), fc.jsonValue()));
    const allText = (value) => ignoredInSettings(value).every((sentence) => typeof sentence === "string");
    fc.assert(fc.property(settings, allText), { seed: 1, numRuns: 500 });
  });
});
