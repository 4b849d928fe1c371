import type { Argument, Command, Option } from "commander";
import { QUANTIZATIONS } from "../../src/host/provision/models/formats/convert.ts";
import { MODES } from "../../src/shared/solve/course.ts";
import { fullName, shownCommands } from "../common/command-tree.ts";

/** What may be typed at one place of a command line. */
export interface Candidates {
  /** Patterns of that place: `airlab check --out` for a flag's value, `airlab check #0` for the first argument. */
  places: string[];
  kind: "words" | "files" | "folders" | "text";
  words: { word: string; help: string }[];
  /** Whether a flag must have a value, and whether it takes further ones. */
  isRequired: boolean;
  isVariadic: boolean;
}

/**
 * All that a completion script knows. Each shell's script walks the typed words in the same way, to find the place of
 * the cursor, and looks that up here. The flags of a command are at its place `-`.
 */
export interface CompletionTable {
  commands: string[];
  offers: Candidates[];
}

/** The name in a usage, as in `--out <dir>`, says what a value is. */
const FOLDERS = /^(dirs?|prefix|suite|bundle)$/;
const FILES = /^(file|paths?|tasks|key|pub|old|source|format\|file)$/;
/** These are checked by their commands, and not by commander. */
const LOOSE_CHOICES: Record<string, readonly string[]> = { "--mode": MODES, "--quantize": QUANTIZATIONS };
/** Its argument is named `dir`, and may be a report's file. */
const TAKES_FILES = "airlab verify #0";

export function tableOf(program: Command): CompletionTable {
  const commands = shownCommands(program);
  // The global flags come last, since their patterns match every command.
  const global = program.options.flatMap((option) => offerForOption("*", option));
  return { commands: commands.slice(1).map(fullName), offers: [...commands.flatMap(offersOf), ...global] };
}

function offersOf(command: Command): Candidates[] {
  const [name, help] = [fullName(command), command.createHelp()];
  const flags = [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
  const below = help.visibleCommands(command).map((each) => ({ word: each.name(), help: each.description() }));
  return [
    listAt(
      `${name} -`,
      flags.map((option) => ({ word: option.long ?? option.flags, help: option.description })),
    ),
    ...(below.length > 0 ? [listAt(`${name} #0`, below)] : []),
    ...command.registeredArguments.map((argument, index) => offerForArgument(name, argument, index)),
    ...(command.parent ? command.options.flatMap((option) => offerForOption(name, option)) : []),
  ];
}

function listAt(place: string, words: Candidates["words"]): Candidates {
  const oneLine = words.map(({ word, help }) => ({ word, help: help.replace(/\s+/g, " ") }));
  return { places: [place], kind: "words", words: oneLine, isRequired: false, isVariadic: false };
}

function offerForArgument(command: string, argument: Argument, index: number): Candidates {
  const place = `${command} #${argument.variadic ? "*" : index}`;
  const values = valuesOf(place === TAKES_FILES ? "path" : argument.name(), argument.argChoices);
  return { places: [place], ...values, isRequired: false, isVariadic: false };
}

function offerForOption(command: string, option: Option): Candidates[] {
  const name = /[<[](.*?)(\.\.\.)?[>\]]/.exec(option.flags)?.[1];
  if (name === undefined) return [];
  const places = [option.long, option.short].flatMap((flag) => (flag ? `${command} ${flag}` : []));
  const values = valuesOf(name, option.argChoices ?? LOOSE_CHOICES[option.long ?? ""]);
  return [{ places, ...values, isRequired: option.required, isVariadic: option.variadic }];
}

function valuesOf(name: string, choices?: readonly string[]): Pick<Candidates, "kind" | "words"> {
  if (choices) return { kind: "words", words: choices.map((word) => ({ word, help: "" })) };
  return { kind: FOLDERS.test(name) ? "folders" : FILES.test(name) ? "files" : "text", words: [] };
}
