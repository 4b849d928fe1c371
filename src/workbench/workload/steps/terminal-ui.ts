import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { IMAGE } from "../../../shared/policy/image.ts";
import { loadGrammars } from "../../agent/opencode/grammars.ts";
import type { StepCode } from "../bench.ts";
import { startTerminal } from "../terminal.ts";

const COLOURING_MS = 30_000;

/** A line that most grammars can colour, and one for each of the others. */
const SAMPLES: Record<string, string> = {
  html: '<p id="html">text</p>',
  json: '{"json": 42}',
  css: "#css { width: 42px; }",
  yaml: 'yaml: ["text", 42]',
  toml: 'toml = ["text", 42]',
  make: "make: $(SOURCES) # all",
};
const sampleOf = (language: string) => SAMPLES[language] ?? `in_${language} = f("text", 42);`;

const EDITS = [
  { name: "top.sv", oldString: "assign y = a & b;", newString: "assign y = a | b;" },
  { name: "run.py", oldString: 'print("old", 1)', newString: 'print("new", 2)' },
  { name: "main.cpp", oldString: "int width = 8;", newString: "int width = 16;" },
];

export const terminalUi: StepCode = async (bench, signal) => {
  const grammars = Object.entries(await loadGrammars(join(IMAGE.policy, "grammars.yaml")));
  const languages = [...grammars.map(([language]) => language), "systemverilog"];
  const coloured = grammars.filter(([, { from }]) => from.length > 0).map(([language]) => language);

  // The project made for a connected machine, since the terminal UI reads settings that the server does not.
  const { cwd, env } = await bench.aside("online");
  for (const { name, oldString } of EDITS) await writeFile(join(cwd, name), `${oldString}\n`);
  const prompt = bench.script([
    { calls: EDITS.map(({ name }) => ({ tool: "read", input: { filePath: join(cwd, name) } })) },
    { calls: EDITS.map(({ name, ...edit }) => ({ tool: "edit", input: { filePath: join(cwd, name), ...edit } })) },
    { text: languages.map((language) => `\`\`\`${language}\n${sampleOf(language)}\n\`\`\`\n`).join("\n") },
  ]);

  const terminal = startTerminal(`opencode --prompt '${prompt}'`, { cwd, env: { ...bench.env, ...env } });
  bench.running.push(terminal);
  const wanted = [...EDITS.flatMap(({ oldString, newString }) => [oldString, newString]), ...languages.map(sampleOf)];
  await terminal.until((screen) => {
    const text = screen.text();
    const missing = wanted.find((line) => !text.includes(line));
    return missing && `The screen does not show: ${missing}`;
  }, signal);
  await terminal.until(
    (screen) => {
      const plain = coloured.filter((language) => screen.colours(sampleOf(language)) < 2);
      if (plain.length > 0) return `These are not highlighted: ${plain.join(", ")}.`;
      return wanted.every((line) => screen.text().includes(line)) ? undefined : "Highlighting hid some of the code.";
    },
    AbortSignal.any([signal, AbortSignal.timeout(COLOURING_MS)]),
  );
  // `script` takes two seconds to end, which the other lane can use.
  if (bench.plan.soakMs === 0) await terminal.stop();
  return `On a pty, it showed ${EDITS.length} diffs and code in ${languages.length} languages, ${coloured.length} of them highlighted.`;
};
