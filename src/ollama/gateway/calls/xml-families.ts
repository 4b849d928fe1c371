import { type CallFamily, endOf, nameIn, type Spelled } from "./family.ts";
import { isRecord, matchAt, readJson } from "./loose-json.ts";

/** How a family writes one argument, and ends the call. These are not XML: a value is raw, with its `<=` and `&&`. */
interface Tags {
  /** Sticky. Its group is the argument's name. */
  argument: RegExp;
  /** Global. What ends the value of that argument. */
  valueEnd(key: string): RegExp;
  /** Sticky. */
  end: RegExp;
}

const PARAMETER = String.raw`<(?:\w{1,10}:|｜DSML｜)?(?:parameter|param|arg)(?:=| name=)["']?([\w-]{1,80})["']?[^<>\n]{0,40}>`;
const CALL_END = String.raw`<\/(?:\w{1,10}:|｜DSML｜)?(?:function|invoke|tool|tool_call)>`;

const PARAMETERS: Tags = {
  argument: new RegExp(String.raw`\s*${PARAMETER}`, "y"),
  // A missing closing tag is forgiven where the next tag starts a line.
  valueEnd: () =>
    new RegExp(
      String.raw`<\/(?:\w{1,10}:|｜DSML｜)?(?:parameter|param|arg)>(?=\s*(?:$|<|\`))|(?<=\n)(?=${PARAMETER}|<\/function>)`,
      "g",
    ),
  end: new RegExp(String.raw`\s*${CALL_END}`, "y"),
};

const KEYS_AND_VALUES: Tags = {
  argument: /\s*<arg_key>([\w-]{1,80})<\/arg_key>\s*<arg_value>/y,
  valueEnd: () => /<\/arg_value>/g,
  end: /\s*<\/tool_call>/y,
};

const elements = (parent: string): Tags => ({
  argument: /\s*<([\w-]{1,80})>/y,
  valueEnd: (key) => new RegExp(`</${key}>`, "g"),
  end: new RegExp(`\\s*</(?:${parent})>`, "y"),
});

function readBody(text: string, from: number, name: string, tags: Tags): Spelled | undefined {
  const json = matchAt(/\s*(?=\{)/y, text, from);
  const read = json && readJson(text, endOf(json));
  if (json && !(read && isRecord(read.value))) return undefined;
  const values = new Map(Object.entries(read?.value ?? {}));
  let at = read?.end ?? from;
  for (let tag = matchAt(tags.argument, text, at); tag; tag = matchAt(tags.argument, text, at)) {
    const close = matchAt(tags.valueEnd(nameIn(tag)), text, endOf(tag));
    if (!close || values.has(nameIn(tag))) return undefined;
    const value = text
      .slice(endOf(tag), close.index)
      .replace(/^\r?\n/, "")
      .replace(/\r?\n$/, "");
    values.set(nameIn(tag), /^\s*<!\[CDATA\[(.*)\]\]>\s*$/s.exec(value)?.[1] ?? value);
    at = endOf(close);
  }
  const end = matchAt(tags.end, text, at);
  if (!end && values.size === 0) return undefined;
  const calls = [{ name, arguments: Object.fromEntries(values) }];
  return { calls, end: end ? endOf(end) : at, isClosed: Boolean(end), wasMended: read?.wasMended };
}

const tagged =
  (tagsFor: (name: string) => Tags): CallFamily["read"] =>
  (text, opening) =>
    readBody(text, endOf(opening), nameIn(opening), tagsFor(nameIn(opening)));

export const XML_FAMILIES: CallFamily[] = [
  {
    name: "XML with parameters",
    opening: /(?:<(?:\w{1,10}:|｜DSML｜)?|^)(?:function|invoke|tool|tool_call)(?:=| name=)["']?([\w.-]{1,80})["']?>/gm,
    read: tagged(() => PARAMETERS),
  },
  {
    name: "XML with parameters",
    opening: /<([\w-]{1,80})>(?=\s{0,20}<parameter[= ])/g,
    read: tagged((name) => ({ ...PARAMETERS, end: new RegExp(`\\s*(?:</${name}>|${CALL_END})`, "y") })),
  },
  {
    name: "XML with keys and values",
    opening: /(?:<tool_call>|^) {0,4}([\w.-]{1,80})(?=\s{0,20}(?:<arg_key>|<\/tool_call>))/gm,
    read: tagged(() => KEYS_AND_VALUES),
  },
  {
    name: "XML elements",
    opening: /<(?:tool_)?name>\s{0,20}([\w.-]{1,80})\s{0,20}<\/(?:tool_)?name>\s{0,20}<(?:arguments|parameters|args)>/g,
    read: tagged(() => elements("arguments|parameters|args")),
  },
  { name: "XML elements", opening: /<([\w-]{1,80})>/g, read: tagged(elements) },
];
