import { describe, expect, test } from "vitest";
import { DONE, gateway, lines, replyOf, TOOLS, user } from "../../support/gateway.ts";

const says = (content) => ({ message: { content } });
const CALL = { name: "read", arguments: { filePath: "a.sv" } };
const CALLS = { message: { tool_calls: [{ function: CALL }] } };
const XML_ERROR = { error: "XML syntax error on line 3: element <parameter> closed by </function>" };
const LITERAL = `x = 64'b${"0".repeat(64)};`;

/** As Ollama does: one character is a token, a last message of the assistant's is continued, and 32 equal tokens end it all. */
function writes(text, chunkOf = says) {
  return (response, { messages, logprobs }) => {
    const rest = [...text.slice(messages.at(-1).role === "assistant" ? messages.at(-1).content.length : 0)];
    const cut = rest.findIndex((char, at) => at >= 31 && rest.slice(at - 31, at).every((other) => other === char));
    const chunks = (cut < 0 ? rest : rest.slice(0, cut)).map((token) => ({
      ...chunkOf(token, messages),
      ...(logprobs && { logprobs: [{ token }] }),
    }));
    response.end(lines(...chunks, ...(cut < 0 ? [{ ...DONE, eval_count: rest.length }] : [])));
  };
}

describe.each([true, false])("with stream: %s", (stream) => {
  test("one error in the stream costs one more request, and nothing is said twice", async () => {
    const { chat, received, repairs } = await gateway((response, _, number) =>
      response.end(lines(says("I will read it.\n"), CALLS, number === 1 ? XML_ERROR : DONE)),
    );
    const reply = await replyOf(await chat({ stream, tools: TOOLS, seed: 1 }));
    expect(reply).toMatchObject({ text: "I will read it.\n", calls: [CALL], reason: "tool_calls" });
    expect(new Set(received.map(({ options }) => options.seed)).size).toBe(2);
    expect(await repairs()).toEqual(["retry"]);
  });

  test("a reply that stays broken is an error after three tries", async () => {
    const { chat, received } = await gateway((response) => response.end(lines(CALLS, XML_ERROR)));
    const response = await chat({ stream, tools: TOOLS });
    expect(response.status).toBe(502);
    expect(await replyOf(response)).toMatchObject({
      calls: [],
      error: expect.stringMatching(/broken 3 times: XML syntax/),
    });
    expect(received).toHaveLength(3);
  });

  test("a model can write a long literal", async () => {
    const { chat, repairs } = await gateway(writes(`assign ${LITERAL} // ${LITERAL}`));
    expect(await replyOf(await chat({ stream }))).toMatchObject({
      text: `assign ${LITERAL} // ${LITERAL}`,
      reason: "stop",
    });
    expect(await repairs()).toEqual(["continued"]);
  });

  test("also inside a call that Ollama's parser kept to itself", async () => {
    const call = { name: "write", arguments: { filePath: "a.sv", content: LITERAL } };
    const parsed = (token, messages) => says(messages.at(-1).role === "assistant" ? token : "");
    const { chat } = await gateway(writes(`<tool_call>${JSON.stringify(call)}</tool_call>`, parsed));
    expect(await replyOf(await chat({ stream, tools: TOOLS }))).toMatchObject({ text: "", calls: [call] });
  });

  test("a model that begins again, in place of going on, says nothing twice", async () => {
    const { chat } = await gateway((response, _, number) =>
      response.end(number === 1 ? lines(says(LITERAL.slice(0, 39))) : lines(says(LITERAL), DONE)),
    );
    expect((await replyOf(await chat({ stream }))).text).toBe(LITERAL);
  });

  test("one token without end is an error", async () => {
    const { chat, received } = await gateway(writes(`x = ${"0".repeat(5000)}`));
    expect((await replyOf(await chat({ stream }))).error).toMatch(/repeats one token/);
    expect(received.length).toBeLessThan(40);
  });

  test("thoughts are kept apart, and a call in them is not run", async () => {
    const thought = `<tool_call>${JSON.stringify(CALL)}</tool_call>`;
    const { chat } = await gateway(writes(`<think>${thought}</think>\n\nNo need.`));
    expect(await replyOf(await chat({ stream, tools: TOOLS }))).toMatchObject({
      text: "No need.",
      thinking: thought,
      calls: [],
    });
  });
});

test("a literal counts against max_tokens", async () => {
  const { chat, received } = await gateway(writes(LITERAL));
  expect((await (await chat({ max_tokens: 100 })).json()).usage.completion_tokens).toBe(LITERAL.length);
  expect(received.map(({ options }) => options.num_predict)).toEqual([100, 61, 30]);
});

test("an answer that has been streamed is never joined to a different one", async () => {
  const { chat } = await gateway((response, _, number) =>
    response.end(number === 1 ? lines(says("module a"), XML_ERROR) : lines(says("module b"), DONE)),
  );
  expect(await replyOf(await chat({ stream: true }))).toMatchObject({ text: "module a", error: XML_ERROR.error });
});

test("a call that Ollama's parser fails on is read from its tokens", async () => {
  const tokens = ["<tool_call><function=Read>", "<parameter=path>a.sv</parameter>", "</function>"];
  const { chat } = await gateway((response, { logprobs }) =>
    response.end(lines(...(logprobs ? tokens.map((token) => ({ logprobs: [{ token }] })) : []), XML_ERROR)),
  );
  expect((await replyOf(await chat({ tools: TOOLS }))).calls).toEqual([CALL]);
});

describe("a server with OpenAI's protocol", () => {
  const sends = (response, message) => response.end(JSON.stringify({ choices: [{ message, finish_reason: "stop" }] }));
  const openai = (answer) => gateway(answer, { api: "openai" });

  test.each([
    [400, { message: '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set' }],
    [500, { error: { message: "tools param requires --jinja flag" } }],
  ])("that takes no tools gets them in the prompt (%s)", async (status, refusal) => {
    const { chat, received, repairs } = await openai((response, { tools, tool_choice }) =>
      tools || tool_choice
        ? response.writeHead(status).end(JSON.stringify(refusal))
        : sends(response, {
            content: `<tool_call>\n${JSON.stringify({ ...CALL, arguments: { filePath: "b.sv" } })}\n</tool_call>`,
          }),
    );
    const earlier = { id: "1", function: { name: "read", arguments: '{"filePath":"a.sv"}' } };
    const messages = [
      user("Hi"),
      { role: "assistant", tool_calls: [earlier] },
      { role: "tool", tool_call_id: "1", content: "module a" },
    ];
    for (const _ of [1, 2]) {
      const { calls } = await replyOf(await chat({ tools: TOOLS, tool_choice: "auto", messages, top_k: 5 }));
      expect(calls).toEqual([{ name: "read", arguments: { filePath: "b.sv" } }]);
    }
    expect(received).toHaveLength(3);
    expect(received[2]).toMatchObject({
      top_k: 5,
      messages: [
        { role: "system", content: expect.stringContaining('"name":"sim_run_lint"') },
        user("Hi"),
        { role: "assistant", content: `<tool_call>\n${JSON.stringify(CALL)}\n</tool_call>` },
        user("<tool_response>\nmodule a\n</tool_response>"),
      ],
    });
    expect(await repairs()).toEqual(["tools-in-prompt", "text-call", "text-call"]);
  });

  test("has a request with no tools, and its answer, passed as they are", async () => {
    const { chat, received } = await openai((response) => response.writeHead(418).end("as it is"));
    const response = await chat({ n: 2 });
    expect([response.status, await response.text()]).toEqual([418, "as it is"]);
    expect(received).toEqual([{ model: "m", messages: [user("Hi")], n: 2 }]);
  });

  test("is not asked again when it refuses the request", async () => {
    const { chat, received } = await openai((response) => response.writeHead(401).end('{"error":"Bad key"}'));
    const response = await chat({ tools: TOOLS });
    expect([response.status, (await replyOf(response)).error, received.length]).toEqual([401, "Bad key", 1]);
  });

  test("is asked again for arguments that were cut", async () => {
    const { chat } = await openai((response, _, number) =>
      sends(response, {
        tool_calls: [{ function: { name: "read", arguments: '{"filePath":"a.sv"}'.slice(0, number * 15) } }],
      }),
    );
    expect((await replyOf(await chat({ tools: TOOLS }))).calls).toEqual([CALL]);
  });
});
