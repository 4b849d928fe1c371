import { readFile, stat } from "node:fs/promises";
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import * as z from "zod";
import { badInput, messageOf } from "../error.ts";
import { printable } from "./printable.ts";
import { suggest } from "./suggest.ts";

const MAX_BYTES = 256 * 1024;
const MAX_PROBLEMS = 10;
/** To YAML these are letters, so they would become part of the value. */
export const CURLY_QUOTE = /^[“”„‘’‚＂＇]/;
const CURLY_FIX = 'Type straight quotes (") in their place.';
/** Keys whose text is read by no program. */
const PROSE = ["goal"];
/** Keys whose own keys are names. One of those with no value must not vanish. */
const NAMING = ["tests"];

interface Problem {
  offset: number;
  text: string;
  fix: string;
}

/** Reads a YAML file that a user typed. See `parseYaml`. */
export async function readYamlFile<Schema extends z.ZodType>(file: string, schema: Schema): Promise<z.output<Schema>> {
  return parseYaml(await readYamlText(file), schema, file);
}

export async function readYamlText(file: string): Promise<string> {
  const info = await stat(file).catch(() => undefined);
  if (!info?.isFile()) throw badInput(`${file} is not a file.`, "Check the path.");
  if (info.size > MAX_BYTES) throw badInput(`${file} is larger than 256 kB.`, "Check that it is the right file.");
  return new TextDecoder().decode(await readFile(file));
}

/**
 * Checks YAML against a schema, whose messages should say how to fix the field. Each problem names its line.
 * Numbers reach the schema as they were typed (5.050 stays "5.050"), so numeric fields use `z.coerce`.
 * A key with no value counts as absent.
 */
export function parseYaml<Schema extends z.ZodType>(text: string, schema: Schema, file: string): z.output<Schema> {
  if (text.includes("\0")) throw badInput(`${file} is not UTF-8 text.`, "Save it as UTF-8, not UTF-16.");
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), { lineCounter, prettyErrors: false, merge: true });
  const [syntax] = document.errors;
  const refuse = (problems: Problem[]): Error => {
    // These look right on the screen, and the parser's own message would not name them.
    const lookalike = /^[^#"'\n]*?(?:^|:|\w(?=\uff1a)) *([\u00a0\u3000\uff1a]|```)/m.exec(text);
    if (lookalike) {
      const what = lookalike[1] === "```" ? "a Markdown fence" : "a full-width or no-break space or colon";
      problems.push({
        offset: lookalike.index,
        text: `this line has ${what}`,
        fix: "Remove it, or type it again in plain ASCII.",
      });
    }
    const curly = syntax && /^[^#"'\n]*?[:,[-] *[“”„‘’‚＂＇]/m.exec(text);
    if (curly) problems.push({ offset: curly.index, text: "this line has curly quotes", fix: CURLY_FIX });
    const shown = problems.sort((a, b) => a.offset - b.offset).slice(0, MAX_PROBLEMS);
    const lines = shown.map(({ offset, text }) =>
      printable(`${file}:${lineCounter.linePos(offset).line || 1}: ${text}`),
    );
    return badInput(lines.join("\n"), [...new Set(shown.map(({ fix }) => printable(fix)))].join("\n"));
  };

  if (syntax) {
    const fix = 'Write each setting once, as "key: value". Indent with spaces, and quote a value that has ": " or "*".';
    throw refuse([{ offset: syntax.pos[0], text: syntax.message, fix }]);
  }
  const curly: Problem[] = [];
  visit(document, {
    Pair: (_, { key }) => (isScalar(key) && PROSE.includes(String(key.value)) ? visit.SKIP : undefined),
    Scalar(_, node) {
      if (node.type === "PLAIN" && CURLY_QUOTE.test(node.source ?? ""))
        curly.push({ offset: node.range?.[0] ?? 0, text: "this line has curly quotes", fix: CURLY_FIX });
    },
  });
  if (curly.length > 0) throw refuse(curly);
  for (const names of NAMING.map((key) => document.get(key)).filter(isMap))
    for (const pair of names.items)
      if (!pair.value || (isScalar(pair.value) && pair.value.value === null)) pair.value = document.createNode({});
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "number") node.value = node.source;
    },
  });
  let data: unknown;
  try {
    data = JSON.parse(JSON.stringify(document.toJS() ?? {}), (_, value) => value ?? undefined);
  } catch (error) {
    throw refuse([{ offset: 0, text: messageOf(error), fix: "Write the values out, without aliases." }]);
  }
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  throw refuse(result.error.issues.flatMap((issue) => explain(issue, document, schema)));
}

function explain(issue: z.core.$ZodIssue, document: Document, schema: z.ZodType): Problem[] {
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => ({
      offset: offsetOf(document, [...issue.path, key]),
      text: `unknown key "${key}"`,
      fix: suggest(key, keysAt(schema, issue.path)),
    }));
  }
  const offset = offsetOf(document, issue.path);
  if (issue.path.length === 0 && issue.code === "invalid_type") {
    return [
      { offset, text: "this is not a list of settings", fix: 'Write "key: value", with a space after the colon.' },
    ];
  }
  const name = issue.path.filter((part) => typeof part === "string").join(".") || "the file";
  const value: unknown = document.getIn(issue.path);
  const wrong = typeof value === "object" ? "is not valid" : `cannot be ${JSON.stringify(value)?.slice(0, 80)}`;
  const fix = issue.code === "invalid_key" ? (issue.issues[0]?.message ?? issue.message) : issue.message;
  const state = issue.code === "invalid_key" ? "is not allowed" : value === undefined ? "is missing" : wrong;
  return [{ offset, text: `${name} ${state}`, fix }];
}

/** Where the deepest part of `path` that exists was typed. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = path.length > 1 ? document.getIn(path.slice(0, -1), true) : document.contents;
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}

function keysAt(root: z.ZodType, path: PropertyKey[]): string[] {
  type Json = z.core.JSONSchema._JSONSchema | z.core.JSONSchema._JSONSchema[] | undefined;
  const walk = (schema: Json, [step, ...rest]: PropertyKey[]): string[] => {
    if (typeof schema !== "object" || Array.isArray(schema)) return [];
    if (schema.anyOf) return schema.anyOf.flatMap((choice) => walk(choice, step === undefined ? [] : [step, ...rest]));
    if (step === undefined) return Object.keys(schema.properties ?? {});
    return walk(schema.properties?.[String(step)] ?? schema.items ?? schema.additionalProperties, rest);
  };
  return walk(z.toJSONSchema(root, { io: "input", unrepresentable: "any" }), path);
}
