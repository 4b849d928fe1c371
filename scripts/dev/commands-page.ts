import type { Argument, Command, Option } from "commander";
import { grouped } from "../../src/shared/system/grouped.ts";
import { fullName, shownCommands } from "../common/command-tree.ts";
import { guideTo } from "../common/guides.ts";

/** Help is plain text, apart from what it puts in backticks. */
const markdown = (text: string): string =>
  text.replace(/`[^`]*`|--[a-z][\w=-]*|\$\w+|[*<]/g, (found) => (found.startsWith("`") ? found : `\`${found}\``));

const sentence = (text: string): string => `${markdown(text.charAt(0).toUpperCase() + text.slice(1))}.`;

function table(head: string[], body: string[][]): string {
  const rows = [head, ...body].map((cells) => cells.map((cell) => cell.replaceAll("|", "\\|")));
  const widths = head.map((_, column) => Math.max(...rows.map((cells) => cells[column]?.length ?? 0)));
  const lines = rows.toSpliced(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  return lines.map((cells) => `| ${cells.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(" | ")} |`).join("\n");
}

function meaningOf({ description, argChoices, defaultValue }: Argument | Option): string {
  const choices = argChoices ? ` One of ${argChoices.map((choice) => `\`${choice}\``).join(", ")}.` : "";
  return `${sentence(description)}${choices}${typeof defaultValue === "string" ? ` The default is \`${defaultValue}\`.` : ""}`;
}

function termOf(argument: Argument): string {
  const name = `${argument.name()}${argument.variadic ? "..." : ""}`;
  return argument.required ? `<${name}>` : `[${name}]`;
}

function inputsOf(command: Command, head: string): string[] {
  const rows = [
    ...command.registeredArguments.map((argument) => [`\`${termOf(argument)}\``, meaningOf(argument)]),
    ...command.options.filter(({ hidden }) => !hidden).map((option) => [`\`${option.flags}\``, meaningOf(option)]),
  ];
  return rows.length > 0 ? [table([head, "Meaning"], rows)] : [];
}

function sectionOf(command: Command): string[] {
  const name = fullName(command);
  const guide = guideTo(command);
  if (!guide) throw new Error(`${name} has no example. Give it one in scripts/common/guides.ts.`);
  return [
    `### ${name}`,
    sentence(command.description()),
    `Usage: \`${name} ${command.usage()}\`. For example:`,
    `\`\`\`sh\n${guide.example}\n\`\`\``,
    ...inputsOf(command, "Argument or option"),
    `Read more in [${guide.page.replace(/.*#/, "").replace("tab-", "Tab ")}](${guide.page}).`,
  ];
}

/** docs/commands.md: `introduction`, with the global flags and the list of commands in its gaps, and each command. */
export function commandsPage(program: Command, introduction: string): string {
  const topLevel = shownCommands(program).filter(({ parent }) => parent === program);
  const groups = grouped(topLevel, (command) => command.helpGroup().replace(/:$/, ""));
  const link = (command: Command): string => `[${command.name()}](#airlab-${command.name()})`;
  const contents = [...groups].map(([heading, commands]) => `- ${heading}: ${commands.map(link).join(", ")}`);
  const head = introduction
    .replace("{{commands}}", () => contents.join("\n"))
    .replace("{{flags}}", () => inputsOf(program, "Flag").join(""));
  const body = [...groups].flatMap(([heading, commands]) => [
    `## ${heading}`,
    ...commands.flatMap(shownCommands).flatMap(sectionOf),
  ]);
  return `${[head.trimEnd(), ...body].join("\n\n")}\n`;
}
