import { execFileSync } from "node:child_process";
import { PassThrough, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import Dockerode from "dockerode";
import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { startJsonLines } from "../../src/host/lab/engine/json-lines.ts";
import { unframe } from "../../src/host/lab/engine/unframe.ts";
import { isInside } from "../../src/shared/system/inside.ts";
import { shellQuote, shellWord } from "../../src/shared/text/shell-quote.ts";

const SEEDED = { seed: 12, numRuns: 100 };

/** A container whose program prints these pieces, and then ends as `end` does. */
const printing = (pieces, end = () => ({ exitCode: 0 })) => ({
  async run(_command, { onOutput }) {
    onOutput(Buffer.from('"on standard error"\n'), "stderr");
    for (const piece of pieces) onOutput(Buffer.from(piece), "stdout");
    return end();
  },
});
const messagesOf = ({ messages }) => Readable.from(messages).toArray();

test("JSON lines arrive whole, wherever the output is cut, even with a line separator in their text", async () => {
  const texts = fc.array(fc.string({ unit: fc.constantFrom("a", "\n", "\r", "\u2028", "\u2029", "検", "😀") }));
  await fc.assert(
    fc.asyncProperty(texts, fc.integer({ min: 1, max: 9 }), async (sent, size) => {
      const bytes = Buffer.from(sent.map((each) => `${JSON.stringify(each)}\n`).join(""));
      const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      expect(await messagesOf(startJsonLines(printing(pieces), [], z.string().parse))).toEqual(sent);
    }),
    SEEDED,
  );
});

test("a line that is not a message is passed over, and a failure of the engine ends the messages", async () => {
  const gone = () => Promise.reject(new Error("gone"));
  const program = startJsonLines(printing(['noise\n\n7\n"one"\n"cut sh'], gone), [], z.string().parse);
  expect(await messagesOf(program)).toEqual(["one"]);
  await expect(program.result).rejects.toThrow("gone");
});

test.each([undefined, new Error("reset")])(
  "an engine's frames part into two outputs, which end (%s)",
  async (error) => {
    const frame = (stream, body) => Buffer.from([stream, 0, 0, 0, 0, 0, 0, body.length, ...Buffer.from(body)]);
    const [frames, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
    unframe(new Dockerode({ socketPath: "/unused" }).getContainer("c"), frames, stdout, stderr);
    frames.write(Buffer.concat([frame(1, "out "), frame(2, "err"), frame(1, "more")]));
    setImmediate(() => frames.destroy(error));
    expect(await Promise.all([stdout, stderr].map(text))).toEqual(["out more", "err"]);
  },
);

test.each([shellQuote, shellWord])("sh reads back what %o wrote", (quote) => {
  const words = fc.sample(fc.string({ unit: fc.constantFrom(..."a'\"$`\\ \n*~;#検") }), SEEDED);
  const printed = execFileSync("sh", ["-c", `printf '%s\\0' ${words.map(quote).join(" ")}`], { encoding: "utf8" });
  expect(printed.split("\0").slice(0, -1)).toEqual(words);
});

test("a plain word is shown bare", () => {
  expect(["./bin/airlab.js", "a b", ""].map(shellWord)).toEqual(["./bin/airlab.js", "'a b'", "''"]);
});

test.each([
  ["/a", "/a", true],
  ["/a/", "/a/b/c", true],
  ["/a", "/a/..b", true],
  ["/", "/a", true],
  ["/a", "/ab", false],
  ["/a/b", "/a", false],
  ["/a", "/a/../b", false],
])("%s holds %s: %s", (folder, path, expected) => {
  expect(isInside(folder, path)).toBe(expected);
});
