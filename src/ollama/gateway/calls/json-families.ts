import { type CallFamily, endOf, nameIn, type WrittenCall } from "./family.ts";
import { isRecord, readArguments, readJson } from "./loose-json.ts";
import { type Offer, parameterFor } from "./offer.ts";

const NAME_KEYS = ["name", "tool", "tool_name", "toolName", "function", "function_name", "action", "recipient_name"];
const ARGUMENT_KEY = /^(arguments|parameters|args|params|input|(action|tool)_?(input|args|arguments))$/i;
const WRAPPER_KEYS = ["tool_calls", "tool_call", "function_call", "function", "tool_uses", "tool"];

/** The calls that a JSON value is, or none if any part of it is something else. */
function callsIn(value: unknown, offer: Offer): WrittenCall[] {
  if (Array.isArray(value)) {
    const each = value.map((item) => callsIn(item, offer));
    return each.every(({ length }) => length > 0) ? each.flat() : [];
  }
  if (!isRecord(value)) return [];
  const wrapped = WRAPPER_KEYS.map((key) => value[key]).find((inner) => typeof inner === "object" && inner);
  if (wrapped) return callsIn(wrapped, offer);

  const keys = Object.keys(value);
  const nameKey = NAME_KEYS.find((key) => typeof value[key] === "string");
  const name = nameKey ? String(value[nameKey]) : keys.length === 1 ? keys[0] : undefined;
  const tool = name && offer.find(name);
  if (!name || !tool) return [];
  const argumentKey = nameKey && keys.find((key) => ARGUMENT_KEY.test(key));
  if (argumentKey) {
    const given = readArguments(value[argumentKey])?.value;
    const isDefinition = given?.type === "object" && isRecord(given.properties);
    return given && !isDefinition ? [{ name, arguments: given }] : [];
  }
  // With nothing that says "arguments", this is as likely a package.json or a list of settings.
  const given = nameKey ? Object.fromEntries(Object.entries(value).filter(([key]) => key !== nameKey)) : value[name];
  const fits = isRecord(given) && Object.keys(given).every((key) => key !== "description" && parameterFor(tool, key));
  return fits && Object.keys(given).length > 0 ? [{ name, arguments: given }] : [];
}

const NAME = String.raw`([\w.-]{1,80})`;
const GAP = String.raw`\s{0,20}`;
const FENCE = `(?:\`\`\`\\w{0,10}${GAP})?`;

/** What stands before a call's arguments: Mistral, DeepSeek, Kimi, gpt-oss, Gemma, ReAct, and a bare name. */
const HEADS = [
  String.raw`\[TOOL_CALLS\]${GAP}${NAME}(?:\[CALL_ID\]\w{1,40})?(?:\[ARGS\])?`,
  `<｜tool▁call▁begin｜>(?:function<｜tool▁sep｜>)?${NAME}(?:<｜tool▁sep｜>)?`,
  String.raw`<\|tool_call_begin\|>${GAP}${NAME}(?::\d{1,5})?${GAP}<\|tool_call_argument_begin\|>`,
  String.raw`(?:<\|channel\|>\w{1,20} )?to=${NAME}[^{\n]{0,80}<\|message\|>`,
  String.raw`(?:<\|tool_call>|<start_function_call>)call:${NAME}`,
  `^(?:Action|Tool|Function): {0,4}${NAME}${GAP}(?:Action Input|Arguments|Input|Parameters):`,
  String.raw`(?:^|<tool_call>) {0,8}${NAME}\(?`,
];

const withArguments: CallFamily["read"] = (text, opening) => {
  const name = nameIn(opening);
  const read = readJson(text, endOf(opening));
  return read && isRecord(read.value) ? { ...read, calls: [{ name, arguments: read.value }] } : undefined;
};

export const JSON_FAMILIES: CallFamily[] = [
  {
    name: "JSON",
    opening: /(?:\[\s{0,40})?\{\s{0,40}["']?\w{1,40}["']?\s{0,4}:/g,
    read(text, { index }, offer) {
      const read = readJson(text, index);
      return read && { ...read, calls: callsIn(read.value, offer) };
    },
  },
  {
    name: "a name and JSON",
    opening: new RegExp(`(?:${HEADS.join("|")})${GAP}${FENCE}(?=\\{)`, "gm"),
    read: withArguments,
  },
  {
    name: "Python",
    opening: /(?:\bprint\()?(?<![\w.$])([\w.-]{1,80})(?=\(\s{0,40}(?:\w{1,40} ?=[^=]|\)))/g,
    read: withArguments,
  },
];
