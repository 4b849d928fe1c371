import { readdirSync, readFileSync } from "node:fs";
import { afterEach, describe, expect, test, vi } from "vitest";
import { fullName, shownCommands } from "../../scripts/common/command-tree.ts";
import { guideTo } from "../../scripts/common/guides.ts";
import { commandsPage } from "../../scripts/dev/commands-page.ts";
import { loadProgram } from "../../scripts/program.ts";
import { airlab } from "../support/cli.ts";

const program = await loadProgram();
const INTRODUCTION = readFileSync("scripts/dev/commands-introduction.md", "utf8");
const COMMANDS = shownCommands(program).slice(1);

test("docs/commands.md is up to date (`npm run docs:commands` writes it)", async () => {
  await expect(commandsPage(program, INTRODUCTION)).toMatchFileSnapshot("../../docs/commands.md");
});

test("every command, argument and option is described", () => {
  const bare = COMMANDS.filter(
    (command) =>
      !command.description() || [...command.registeredArguments, ...command.options].some((each) => !each.description),
  );
  expect(bare.map(fullName)).toEqual([]);
});

test("the page names each AIRLAB_ variable that the host reads, and no other", () => {
  const sources = ["src/host", "scripts"]
    .flatMap((top) => readdirSync(top, { recursive: true }).map((name) => `${top}/${name}`))
    .flatMap((file) => (file.endsWith(".ts") ? readFileSync(file, "utf8") : []))
    .join("\n");
  const named = new Set(INTRODUCTION.match(/AIRLAB_\w+/g));
  expect([...named].filter((name) => !sources.includes(name))).toEqual([]);
  // The installed command sets this for itself.
  const read = new Set(sources.match(/(?<=\benv\.)AIRLAB_(?!LAUNCHER)\w+/g));
  expect([...read].filter((name) => !named.has(name))).toEqual([]);
});

describe("an example", () => {
  const reached = [];
  // The tree parses and checks a line as it always does, but no command runs.
  for (const command of COMMANDS.filter(({ commands }) => commands.length === 0))
    command.action(() => void reached.push(fullName(command)));
  afterEach(() => vi.restoreAllMocks());
  async function commandOf(line) {
    vi.spyOn(process.stderr, "write").mockReturnValue(true);
    vi.spyOn(process, "exit").mockImplementation(() => {
      throw new Error("refused");
    });
    await program.parseAsync(line.split(" ").slice(1), { from: "user" }).catch(() => {});
    return reached.pop();
  }

  test.each(COMMANDS.map((command) => [fullName(command), guideTo(command)?.example]))(
    "of %s parses",
    async (name, example) => expect(await commandOf(example)).toMatch(new RegExp(`^${name}( |$)`)),
  );

  test.each(["airlab check --wave", "airlab bundle", "airlab regress --waves png", "airlab audit --host --out x"])(
    "that is wrong would not: %s",
    async (line) => expect(await commandOf(line)).toBeUndefined(),
  );
});

test("the help shows the groups, and a command's help its example", async () => {
  const { stdout } = await airlab(["--help"]);
  expect(stdout).toMatch(/^Commands for auditing:\n {2}audit /m);
  expect(stdout).not.toMatch(/slurm-job|^Commands:/m);
  expect((await airlab(["task", "init", "--help"])).stdout).toMatch(/\nExample:\n {2}airlab task init .*\n$/);
});
