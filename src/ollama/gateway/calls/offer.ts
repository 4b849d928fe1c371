import * as z from "zod";
import type { Repair } from "../../../shared/model/activity.ts";
import { readJson } from "./loose-json.ts";

const parameterSchema = z.object({ type: z.union([z.string(), z.array(z.string())]).optional() }).catch({});
const toolSchema = z.object({
  function: z.object({
    name: z.string(),
    parameters: z.object({ properties: z.record(z.string(), parameterSchema) }).catch({ properties: {} }),
  }),
});

export type OfferedTool = z.output<typeof toolSchema>["function"];

// What other agents call the same thing. There is no match by likeness: `read` is one letter from `head`.
const SAME_TOOL = [
  "read readfile view viewfile openfile",
  "write writefile writetofile createfile savefile",
  "edit editfile strreplace strreplaceeditor strreplacebasededittool replace replaceinfile searchreplace searchandreplace",
  "bash shell runcommand executecommand runshellcommand executebash runterminalcmd terminal",
  "grep grepsearch searchfiles searchfilecontent",
  "glob findfiles filesearch",
].map((names) => names.split(" "));
const SAME_ARGUMENT = [
  "filepath path file filename targetfile absolutepath",
  "oldstring oldstr oldtext oldcontent oldcode old search find original",
  "newstring newstr newtext newcontent newcode new replace replacement",
  "content contents text filetext filecontent code",
  "command cmd",
  "pattern regex query",
].map((names) => names.split(" "));

const plain = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
const only = <T>(found: T[]): T | undefined => (found.length === 1 ? found[0] : undefined);

/** The one of `names` that `given` can only mean. */
function meant(given: string, names: string[], synonyms: string[][]): string | undefined {
  if (names.includes(given)) return given;
  const alike = names.filter((name) => plain(name) === plain(given));
  const group = synonyms.find((words) => words.includes(plain(given))) ?? [];
  return only(alike.length > 0 ? alike : names.filter((name) => group.includes(plain(name))));
}

/** The tools of one request. */
export class Offer {
  readonly tools: OfferedTool[];

  constructor(tools: unknown[]) {
    this.tools = tools.flatMap((tool) => toolSchema.safeParse(tool).data?.function ?? []);
  }

  find(given: string): OfferedTool | undefined {
    const names = this.tools.map(({ name }) => name);
    const bare = given.trim().replace(/^(?:(?:functions?|tools?|default_api)[.:/]|mcp__)|(?::\d+|<\|.*)$/g, "");
    // An MCP tool has its server's name in front.
    const withoutServer = () => only(names.filter((name) => plain(name.replace(/^[^_]*/, "")) === plain(bare)));
    const name = names.includes(given)
      ? given
      : (meant(bare, names, SAME_TOOL) ?? (/\w_\w/.test(bare) && withoutServer()));
    return this.tools.find((tool) => tool.name === name);
  }
}

export const parameterFor = (tool: OfferedTool, given: string): string | undefined =>
  meant(given, Object.keys(tool.parameters.properties), SAME_ARGUMENT);

/** The same values, under the tool's names and in its types. It adds none, and leaves what is in doubt as it is. */
export function fitArguments(
  tool: OfferedTool,
  given: Record<string, unknown>,
  repairs: Repair[],
): Record<string, unknown> {
  const claims = new Map<string | undefined, number>();
  const wanted = new Map(Object.keys(given).map((key) => [key, parameterFor(tool, key)]));
  for (const name of wanted.values()) claims.set(name, (claims.get(name) ?? 0) + 1);
  const note = (detail: string) => repairs.push({ kind: "argument", detail: `${tool.name}: ${detail}` });
  return Object.fromEntries(
    Object.entries(given).flatMap(([key, value]) => {
      const name = wanted.get(key);
      if (name === undefined || (name !== key && claims.get(name) !== 1)) return [[key, value]];
      if (name !== key) note(`${key} is ${name}`);
      const types = [tool.parameters.properties[name]?.type ?? []].flat();
      if (value === null && types.length > 0 && !types.includes("null")) {
        note(`${name} was null, and is left out`);
        return [];
      }
      const typed = typeof value === "string" && !types.includes("string") ? typedAs(types, value.trim()) : undefined;
      if (typed !== undefined) note(`${name} was given as text`);
      return [[name, typed ?? value]];
    }),
  );
}

function typedAs(types: string[], text: string): unknown {
  if (types.includes("boolean") && /^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  if (types.some((type) => /number|integer/.test(type)) && /^-?\d{1,15}(\.\d+)?$/.test(text)) return Number(text);
  if (!types.includes({ "[": "array", "{": "object" }[text.charAt(0)] ?? "")) return undefined;
  const read = readJson(text, 0);
  return read?.isClosed && read.end === text.length ? read.value : undefined;
}
