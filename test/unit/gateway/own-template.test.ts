import { expect, test } from "vitest";
import { formatManifest, Type } from "../../../src/host/provision/models/manifest.ts";
import { blobPath, manifestPath } from "../../../src/shared/model/store-paths.ts";
import { hashOf } from "../../../src/shared/system/hash.ts";
import { folderWith } from "../../support/folders.ts";
import { DONE, gateway, lines, replyOf, TOOLS, user } from "../../support/gateway.ts";

const PLAIN =
  "{{ bos_token }}{% for m in messages %}[{{ m.role }}]{{ m.content }}{{ eos_token }}{% endfor %}[assistant]";
const WITH_TOOLS = `{% if tools %}{{ tools | tojson }}{% endif %}${PLAIN}`;

/** The gateway of a lab whose one model has this template, and always says `said`. */
function labWith(jinja, said = "Yes.", params = {}) {
  const own = jinja && { ownTemplate: { format: 1, jinja, bos: "<s>", eos: "</s>", addsBos: true } };
  const texts = Object.entries({ config: {}, params, ...own }).map(([kind, value]) => [kind, JSON.stringify(value)]);
  const blobs = texts.map(([kind, text]) => ({ type: Type[kind], hash: hashOf(text), bytes: text.length }));
  const files = Object.fromEntries(texts.map(([, text]) => [blobPath(hashOf(text)), text]));
  const store = folderWith({ ...files, [manifestPath("m:latest")]: formatManifest(blobs) });
  return gateway((response) => response.end(lines({ response: said, message: { content: said } }, DONE)), { store });
}

test("the model's template lays out the prompt, and Ollama gets it raw", async () => {
  const { chat, received } = await labWith(PLAIN, "Yes.", { stop: ["</s>"] });
  expect((await replyOf(await chat({ model: "M", stop: "x", messages: [user("{{ 1 + 1 }}")] }))).text).toBe("Yes.");
  expect(received).toMatchObject([
    {
      prompt: "[user]{{ 1 + 1 }}</s>[assistant]",
      raw: true,
      shift: false,
      truncate: false,
      options: { stop: ["x", "</s>"] },
    },
  ]);
});

test("a model with no template of its own has Ollama's, and keeps its own penalty", async () => {
  for (const [params, repeat_penalty] of [
    [{}, 1],
    [{ repeat_penalty: 1.05 }, 1.05],
  ]) {
    const { chat, received } = await labWith(undefined, "Yes.", params);
    await chat({ tools: TOOLS });
    expect(received).toMatchObject([
      { messages: [user("Hi")], shift: false, logprobs: true, options: { repeat_penalty } },
    ]);
  }
});

test.each([
  [WITH_TOOLS, ["text-call"]],
  [PLAIN, ["tools-in-prompt", "text-call"]],
])("tools reach the model, whether or not its template has a place for them (%#)", async (jinja, kinds) => {
  const call = { name: "read", arguments: { filePath: "a.sv" } };
  const { chat, received, repairs } = await labWith(jinja, `<tool_call>${JSON.stringify(call)}</tool_call>`);
  expect((await replyOf(await chat({ tools: TOOLS }))).calls).toEqual([call]);
  expect(received).toMatchObject([{ prompt: expect.stringContaining("The sim_run_lint tool.") }]);
  expect(await repairs()).toEqual(kinds);
});

test("a template that drops earlier calls gets them as words", async () => {
  const { chat, received } = await labWith(WITH_TOOLS);
  const tool_calls = [{ id: "1", function: { name: "read", arguments: '{"filePath":"unheard_of.sv"}' } }];
  const messages = [
    user("Hi"),
    { role: "assistant", tool_calls },
    { role: "tool", tool_call_id: "1", content: "module" },
  ];
  await chat({ tools: TOOLS, messages });
  expect(received[0].prompt).toContain("unheard_of.sv");
});

test("a template that refuses a system message gets it with the user's", async () => {
  const { chat, received } = await labWith(
    `{% if messages[0].role == "system" %}{{ raise_exception("No") }}{% endif %}${PLAIN}`,
  );
  await chat({ messages: [{ role: "system", content: "Be brief." }, user("Hi")] });
  expect(received[0].prompt).toBe("[user]Be brief.\n\nHi</s>[assistant]");
});

test("a template that opens the thought has it parted from the answer", async () => {
  const { chat, received } = await labWith(`{{ strftime_now("%Y") }}${PLAIN}<think>\n`, "Hm.</think>Yes.");
  expect(await replyOf(await chat({}))).toMatchObject({ thinking: "Hm.", text: "Yes." });
  expect(received[0].prompt).toMatch(/^20\d\d<s>/);
});

test("gpt-oss's channels become a thought and a call", async () => {
  const said =
    '<|channel|>analysis<|message|>Read it.<|end|><|start|>assistant<|channel|>commentary to=functions.read <|constrain|>json<|message|>{"filePath":"a"}';
  const { chat } = await labWith(WITH_TOOLS, said);
  expect(await replyOf(await chat({ tools: TOOLS }))).toMatchObject({
    thinking: "Read it.",
    text: "",
    calls: [{ name: "read" }],
  });
});

test("a template that fails says what to do", async () => {
  const { chat } = await labWith('{{ raise_exception("Out of order") }}');
  const response = await chat({});
  expect([response.status, (await replyOf(response)).error]).toEqual([
    400,
    expect.stringMatching(/Out of order.*--template/),
  ]);
});

test("another lab's gateway gets the template too, and any other client gets Ollama as it is", async () => {
  const { url, received } = await labWith(PLAIN);
  for (const from_gateway of [true, undefined]) {
    const body = JSON.stringify({ model: "m", messages: [user("Hi")], from_gateway });
    expect(await (await fetch(`${url}/api/chat`, { method: "POST", body })).text()).toContain('"content":"Yes."');
  }
  expect(received).toMatchObject([{ raw: true }, { messages: [user("Hi")] }]);
});
