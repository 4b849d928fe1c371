import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { mendReply } from "../../../src/ollama/gateway/calls/mend.ts";
import { Offer } from "../../../src/ollama/gateway/calls/offer.ts";
import { Draft } from "../../../src/ollama/gateway/draft.ts";
import { TOOLS } from "../../support/gateway.ts";

const mend = (text, { parsed = [], heard = [], isCut = false, tools = TOOLS } = {}) =>
  mendReply(text, parsed, { offer: new Offer(tools), heard, isCut });
const json = JSON.stringify;
const each = (values, write, glue = "\n") =>
  Object.entries(values)
    .map(([key, value]) => write(key, value))
    .join(glue);
const fence = (info, body) => `\`\`\`${info}\n${body}\n\`\`\``;

const EDIT = {
  filePath: "設計 1/counter.sv",
  oldString: "    if (a < b && c) count <= 4'd0;",
  newString: '    $display("x=%d\\n", {a, b});\n    count <= `ONE;',
};
const hermes = (name, values) => json({ name, arguments: values });
const qwen = (name, values) =>
  `<function=${name}>\n${each(values, (key, value) => `<parameter=${key}>\n${value}\n</parameter>`)}\n</function>`;
const python = (name, values) => `${name}(${each(values, (key, value) => `${key}=${json(value)}`, ", ")})`;

const FORMS = {
  Hermes: (name, values) => `<tool_call>\n${hermes(name, values)}\n</tool_call>`,
  "Hermes, never opened": (name, values) => `${hermes(name, values)}\n</tool_call>`,
  "Hermes, never closed": (name, values) => `<tool_call>${hermes(name, values)}`,
  "Qwen2.5-Coder's <tools>": (name, values) => `<tools>\n${hermes(name, values)}\n</tools>`,
  "bare JSON": hermes,
  "JSON in a fence": (name, values) => fence("json", json({ name, arguments: values }, null, 2)),
  "JSON in a plain fence": (name, values) => fence("", hermes(name, values)),
  "tags in a fence": (name, values) => fence("xml", `<tool_call>\n${hermes(name, values)}\n</tool_call>`),
  "a trailing comma": (name, values) => hermes(name, values).replace(/\}\}$/, ",},}"),
  "a brace too few": (name, values) => `<tool_call>${hermes(name, values).slice(0, -1)}</tool_call>`,
  "a brace too many": (name, values) => `<tool_call>${hermes(name, values)}}</tool_call>`,
  Llama: (name, parameters) => `<|python_tag|>${json({ type: "function", name, parameters })}`,
  "Llama's function tag": (name, values) => `<function=${name}>${json(values)}</function>`,
  "OpenAI's own": (name, values) =>
    json({ tool_calls: [{ id: "1", type: "function", function: { name, arguments: json(values) } }] }),
  flat: (tool, values) => json({ tool, ...values }),
  "keyed by the name": (name, values) => json({ [name]: values }),
  Granite: (name, values) => `<|tool_call|>[${hermes(name, values)}]`,
  Phi: (name, values) => `functools[${hermes(name, values)}]`,
  "LM Studio": (name, values) => `[TOOL_REQUEST]${hermes(name, values)}[END_TOOL_REQUEST]`,
  "Mistral's list": (name, values) => `[TOOL_CALLS] [${hermes(name, values)}]`,
  Devstral: (name, values) => `[TOOL_CALLS]${name}[ARGS]${json(values)}`,
  "DeepSeek V3": (name, values) =>
    `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>${name}\n${fence("json", json(values))}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
  "DeepSeek V3.1": (name, values) => `<｜tool▁call▁begin｜>${name}<｜tool▁sep｜>${json(values)}<｜tool▁call▁end｜>`,
  Kimi: (name, values) =>
    `<|tool_calls_section_begin|><|tool_call_begin|>functions.${name}:0<|tool_call_argument_begin|>${json(values)}<|tool_call_end|><|tool_calls_section_end|>`,
  "gpt-oss": (name, values) => `<|channel|>commentary to=functions.${name} <|constrain|>json<|message|>${json(values)}`,
  "Gemma 4": (name, values) =>
    `<|tool_call>call:${name}{${each(values, (key, value) => `${key}:<|"|>${value}<|"|>`, ",")}}<tool_call|>`,
  ReAct: (name, values) => `Action: ${name}\nAction Input: ${json(values)}`,
  "a name, then JSON": (name, values) => `${name}(${json(values)})`,
  "Qwen3-Coder": (name, values) => `<tool_call>\n${qwen(name, values)}\n</tool_call>`,
  "Qwen3-Coder, never opened": (name, values) => `${qwen(name, values)}\n</tool_call>`,
  "Qwen3-Coder, with no </parameter>": (name, values) => qwen(name, values).replaceAll("</parameter>\n", ""),
  invoke: (name, values) =>
    `<minimax:tool_call>\n<invoke name="${name}">\n${each(values, (key, value) => `<parameter name="${key}">${value}</parameter>`)}\n</invoke>\n</minimax:tool_call>`,
  GLM: (name, values) =>
    `<tool_call>${name}\n${each(values, (key, value) => `<arg_key>${key}</arg_key>\n<arg_value>${value}</arg_value>`)}\n</tool_call>`,
  Cline: (name, values) => `<${name}>\n${each(values, (key, value) => `<${key}>${value}</${key}>`)}\n</${name}>`,
  "a name and arguments as elements": (name, values) =>
    `<tool_call>\n<name>${name}</name>\n<arguments>${json(values)}</arguments>\n</tool_call>`,
  Python: (name, values) => `[${python(name, values)}]`,
  LFM2: (name, values) => `<|tool_call_start|>[${python(name, values)}]<|tool_call_end|>`,
  "Gemma's tool_code": (name, values) => fence("tool_code", `print(default_api.${python(name, values)})`),
};

describe.each(Object.entries(FORMS))("%s", (_, write) => {
  const call = write("edit", EDIT);
  const wanted = [{ name: "edit", arguments: EDIT }];

  test("is the same call, and is taken out of the words", () => {
    expect(mend(call)).toMatchObject({ text: "", calls: wanted });
    const words = "The counter does not reset, for example at 15. Let me fix the syntax error in examples/counter:";
    const mended = mend(`${words}\n\n${call}\n`);
    expect(mended).toMatchObject({ text: words, calls: wanted });
    expect(mended.repairs[0].kind).toBe("text-call");
    expect(json(mended.repairs)).not.toContain("count <=");
    expect(mend(`${call}\n\nThis resets it. Then I will run the test.`).calls).toEqual(wanted);
  });

  test("twice is two calls", () => {
    expect(mend(`${write("read", { filePath: "a.sv" })}\n${call}`).calls.map(({ name }) => name)).toEqual([
      "read",
      "edit",
    ]);
  });

  test("is not shown while it streams", () => {
    const draft = new Draft(true);
    const shown = [...`I will fix it.\n${call}`].map((text) => draft.add({ text }).text).join("");
    expect(shown).toBe("I will fix it.\n");
  });

  test("cut inside a value is no call", () => {
    for (const isCut of [true, false]) expect(mend(call.slice(0, call.indexOf("`ONE")), { isCut }).calls).toEqual([]);
  });

  test.each([
    (quoted) => `For example:\n${quoted}`,
    (quoted) => `A call looks like this:\n\n${quoted}\n\nBut first I need the file's name.`,
    (quoted) => `I will not run this:\n${quoted}`,
    (quoted) => `If I wanted to break it, I would send:\n${quoted}`,
    (quoted) => `You can do it yourself with:\n${quoted}`,
    (quoted) => `The README says:\n${quoted}`,
    (quoted) => `My previous call was:\n${quoted}\nIt failed.`,
    (quoted) => `${quoted}\n\nThat is only an example.`,
    (quoted) => `${quoted}\n\nShall I apply it?`,
    (quoted) => `The call ${quoted} changes the file.`,
    (quoted) => `Note:\n\`${quoted.replace(/```\w*/g, "").trim()}\``,
    (quoted) => quoted.replace(/^/gm, "> "),
    (quoted) => `\`\`\`\`markdown\n# Calls\n\n${quoted}\n\`\`\`\``,
    (quoted) => `Hm.\n${quoted}\nNo.</think>The design is right.`,
    (quoted) => `例えば次のように書きます。\n${quoted}`,
  ])("that is quoted (%#) is not run", (quote) => {
    expect(mend(quote(call))).toMatchObject({ text: quote(call), calls: [], repairs: [] });
  });

  test("that stood in a file is not run", () => {
    const read = call.replace(/^/gm, "12: ");
    expect(mend(call, { heard: [`<content>\n${read}\n</content>`] }).calls).toEqual([]);
  });
});

test.each([
  fence("systemverilog", 'task t;\n  write(filePath = "a", content = "b");\n  read();\nendtask'),
  fence("json", json({ name: "edit", version: "1.0.0" })),
  fence("json", json({ name: "task", description: "A task of the suite" })),
  fence("json", json(TOOLS[1])),
  fence("json", json({ log: [{ name: "bash", arguments: { command: "rm -r ." } }], count: 1 })),
  hermes("head", { filePath: "a.sv" }),
  '{"name": "bash", "arguments": {"command": }}',
  '{"name": "bash", "arguments": {"command": rm everything}}',
  "I use read() and write() here.",
])("is no call: %s", (text) => {
  expect(mend(text)).toMatchObject({ text, calls: [] });
});

test("a call inside the content of another is content", () => {
  const content = `${FORMS.Hermes("bash", { command: "rm -r ." })}\n${fence("json", hermes("read", { filePath: "a" }))}`;
  for (const write of [FORMS.Hermes, FORMS["JSON in a fence"], FORMS["Qwen3-Coder"]]) {
    expect(mend(write("write", { filePath: "a.md", content })).calls).toEqual([
      { name: "write", arguments: { filePath: "a.md", content } },
    ]);
  }
});

describe("a call that the server parsed", () => {
  const fit = (name, given, options) => mend("", { parsed: [{ name, arguments: given }], ...options });

  test("gets the names and types of the tool on offer, and each change is recorded", () => {
    const { calls, repairs } = fit("Edit", {
      file_path: "a",
      old_string: "1",
      new_string: "true",
      replace_all: "True",
    });
    expect(calls).toEqual([
      { name: "edit", arguments: { filePath: "a", oldString: "1", newString: "true", replaceAll: true } },
    ]);
    expect(repairs.map(({ kind }) => kind)).toEqual(["tool-name", ...Array(5).fill("argument")]);
    expect(fit("functions.read_file", { path: "a", limit: "20", offset: null }).calls).toEqual([
      { name: "read", arguments: { filePath: "a", limit: 20 } },
    ]);
    expect(fit("todowrite", { todos: '[{"a":1},]' }).calls[0].arguments).toEqual({ todos: [{ a: 1 }] });
    for (const name of ["run_lint", "mcp__sim__run_lint", "sim.run_lint"])
      expect(fit(name, "").calls[0].name).toBe("sim_run_lint");
  });

  test("gains no argument, and keeps what is in doubt", () => {
    for (const given of [
      { oldString: "a" },
      { path: "a", file: "b" },
      { filePath: "a", path: "b" },
      { colour: "red" },
    ]) {
      expect(fit("edit", given)).toMatchObject({ calls: [{ arguments: given }], repairs: [] });
      expect(Object.keys(fit("edit", given).calls[0].arguments)).toEqual(Object.keys(given));
    }
    expect(fit("editt", {}).calls[0].name).toBe("editt");
    const twins = ["read_file", "ReadFile"].map((name) => ({ function: { name } }));
    expect(fit("readfile", {}, { tools: twins }).calls[0].name).toBe("readfile");
  });

  test.each([
    ['{"command": "a",}', "a"],
    ["{'command': 'x <= 4'd0;'}", "x <= 4'd0;"],
    ['{command: "a\nb"}', "a\nb"],
    ['{"command": "grep \\d+ a"}', "grep \\d+ a"],
    ['{"command": "$display("x", y);"}', '$display("x", y);'],
    ['{"command": "$display("x");\nend",}', '$display("x");\nend'],
    [json(json({ command: "a" })), "a"],
    [fence("json", '{"command": "a"}'), "a"],
    ['{"command": "a"', "a"],
  ])("has its JSON mended: %s", (given, command) => {
    expect(fit("bash", given)).toMatchObject({ calls: [{ arguments: { command } }], repairs: [{ kind: "json" }] });
  });

  test.each([
    '{"command": "rm -r /tmp/a',
    '{"command": "a", "timeout": 1',
    '{"command":',
    '{"command": "a"} {"command": "b"}',
  ])("is not completed: %s", (given) => {
    expect(fit("bash", given)).toMatchObject({ calls: [{ arguments: given }], flaw: expect.stringContaining("bash") });
  });
});

const SEED = { seed: 1, numRuns: 150 };
const BITS = ['"', "'", "\\", "\n", "{", "}", "[", ",", ":", " ", "a", "<=", "```", "é", "<a>", "$&", "#0"];
const value = fc.array(fc.constantFrom(...BITS), { maxLength: 12 }).map((bits) => `x${bits.join("")}x`);

test("any value arrives as it was written", () => {
  const forms = fc.constantFrom("Hermes", "JSON in a fence", "Devstral", "Qwen3-Coder", "GLM", "Gemma 4");
  const property = fc.property(forms, value, value, (form, filePath, content) => {
    expect(mend(FORMS[form]("write", { filePath, content })).calls).toEqual([
      { name: "write", arguments: { filePath, content } },
    ]);
  });
  fc.assert(property, SEED);
});

test("wherever a reply is cut, no value is shortened", () => {
  const property = fc.property(fc.constantFrom(...Object.values(FORMS)), fc.nat(400), (write, length) => {
    const { calls } = mend(write("edit", EDIT).slice(0, length), { isCut: true });
    expect(calls).toEqual(calls.length > 0 ? [{ name: "edit", arguments: EDIT }] : []);
  });
  fc.assert(property, { ...SEED, numRuns: 1500 });
});

test("what streams is the start of the words, however they are split", () => {
  const parts = fc.array(
    fc.constantFrom(...BITS, "<think>", "</think>", "word ", "```sv\n", FORMS.Hermes("read", { filePath: "a" })),
  );
  const property = fc.property(parts, (pieces) => {
    const [draft, whole] = [new Draft(true), new Draft(true)];
    const shown = [...pieces.map((text) => ({ text })), { end: {} }].map((piece) => draft.add(piece).text).join("");
    whole.add({ text: pieces.join(""), end: {} });
    expect([draft.text, draft.thinking]).toEqual([whole.text, whole.thinking]);
    expect(draft.text.startsWith(shown)).toBe(true);
  });
  fc.assert(property, SEED);
});

test.each(['{"a":', "<edit>", "<function=edit><parameter=a>", 'edit(a="', "\n", "`", '{"a":"\'', "<think>"])(
  "a long run of %j is no call",
  (bit) => {
    expect(mend(bit.repeat(20_000)).calls).toEqual([]);
  },
);
