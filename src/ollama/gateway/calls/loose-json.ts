import { jsonrepair } from "jsonrepair";

/** A value in a reply, and where it ends. */
export interface JsonRead {
  value: unknown;
  end: number;
  wasMended: boolean;
  /** Its last brackets were there. */
  isClosed: boolean;
}

const MAX_DEPTH = 32;
const QUOTE = /<\|"\|>|"""|'''|["']/y;
/** Models forget to escape quotes, and SystemVerilog is full of them. So a quote ends a string only before one of these. */
const AFTER_STRING =
  /\s*(?:$|:\s*(?:["'{[<\d}-]|true|false|null|none)|[}\])][\s}\])]*(?:$|[,<`\n])|,\s*(?:$|["'{[}\])<]|\/\/|\w+\s*[:=])|<[/|]|```|["']\w+["']\s*:|\/\/)/iy;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", '"': '"', "'": "'", "/": "/", "\\": "\\" };

export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/**
 * Reads the object, array or Python keyword arguments that open at `from`. Strings are read here, and the library
 * mends only what lies between them: it would close a string that was cut, and drop a backslash.
 */
export function readJson(text: string, from: number): JsonRead | undefined {
  return strictly(text, from) ?? loosely(text, from);
}

function strictly(text: string, from: number): JsonRead | undefined {
  let depth = 0;
  let isInString = false;
  for (let at = from; at < text.length; at++) {
    const char = text.charAt(at);
    if (char === "\\") at++;
    else if (char === '"') isInString = !isInString;
    else if (!isInString && "{[".includes(char)) depth++;
    else if (!isInString && "}]".includes(char)) depth--;
    if (depth > 0) continue;
    try {
      return { value: JSON.parse(text.slice(from, at + 1)), end: at + 1, wasMended: false, isClosed: true };
    } catch {
      break;
    }
  }
  return undefined;
}

function loosely(text: string, from: number): JsonRead | undefined {
  const isPython = text[from] === "(";
  const strings: string[] = [];
  let skeleton = "";
  let depth = 0;
  let at = from;
  do {
    const quote = matchAt(QUOTE, text, at)?.[0];
    const char = text.charAt(at);
    if (quote) {
      const string = readString(text, at, quote);
      if (!string) return undefined;
      skeleton += `"#${strings.push(string.value) - 1}"`;
      at = string.end;
    } else if ("<`".includes(char)) break;
    else {
      if ("{[(".includes(char)) depth++;
      if ("}])".includes(char)) depth--;
      skeleton += (isPython && { "(": "{", ")": "}", "=": ":" }[char]) || char;
      at++;
    }
  } while (depth > 0 && depth <= MAX_DEPTH && at < text.length);
  // A number or a word may have been cut, and the library fills a missing value with null.
  if ((depth > 0 && (isPython || depth > MAX_DEPTH || !/["}\]]\s*$/.test(skeleton))) || /:\s*[,}]/.test(skeleton))
    return undefined;
  try {
    const json = jsonrepair(skeleton);
    const value = JSON.parse(json.replace(/"#(\d+)"/g, (_, index) => JSON.stringify(strings[index])));
    // What is left in quotes was a bare word. That will do for a key, but a value would be a guess.
    const isGuess = /"(?!#\d+")[^"]*"(?!\s*:)/.test(json.replace(/"#\d+"|"\w+"(?=\s*:)/g, ""));
    return isGuess ? undefined : { value, end: at, wasMended: !isPython, isClosed: depth === 0 };
  } catch {
    return undefined;
  }
}

function readString(text: string, from: number, quote: string): { value: string; end: number } | undefined {
  // Gemma's quote has no escapes.
  const hasEscapes = !quote.startsWith("<");
  for (let at = from + quote.length; at < text.length; at++) {
    if (hasEscapes && text[at] === "\\") at++;
    else if (text.startsWith(quote, at) && (quote.length > 1 || matchAt(AFTER_STRING, text, at + 1))) {
      const body = text.slice(from + quote.length, at);
      return { value: hasEscapes ? unescaped(body) : body, end: at + quote.length };
    }
  }
  return undefined;
}

const unescaped = (body: string): string =>
  body.replace(/\\(?:u([\da-f]{4})|(.))/gis, (whole, hex, char) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (ESCAPES[char] ?? whole),
  );

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The arguments of a call, which some servers and models encode once more. Absent if they cannot be read. */
export function readArguments(given: unknown): { value: Record<string, unknown>; wasMended: boolean } | undefined {
  if (typeof given !== "string") return isRecord(given ?? {}) ? { value: Object(given), wasMended: false } : undefined;
  const text = given.trim() || "{}";
  if (text.startsWith('"')) {
    const [inner] = (strictly(`[${text}]`, 0)?.value ?? []) as unknown[];
    const read = typeof inner === "string" ? readArguments(inner) : undefined;
    return read && { ...read, wasMended: true };
  }
  const start = /^(?:```\w*\s*)?(?=\{)/.exec(text)?.[0].length;
  const read = start === undefined ? undefined : readJson(text, start);
  if (!read || !isRecord(read.value) || !/^[\s`}]*$/.test(text.slice(read.end))) return undefined;
  return { value: read.value, wasMended: read.wasMended || read.end - (start ?? 0) < text.length };
}
