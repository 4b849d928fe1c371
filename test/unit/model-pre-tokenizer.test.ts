import { expect, test } from "vitest";
import { readGguf } from "../../src/host/provision/models/formats/gguf.ts";
import { withPreTokenizer } from "../../src/host/provision/models/formats/pre-tokenizer.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { folderWith } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { fileWith } from "../support/model-intake.ts";
import { testGguf } from "../support/models.ts";

test("converted weights are restored as they were locked, with or without their pre-tokenizer", async () => {
  const bytes = await testGguf({ strings: { "tokenizer.ggml.model": "gpt2", "tokenizer.ggml.pre": "default" } });
  const converted = { type: "weights", hash: hashOf(bytes), bytes: bytes.length, file: fileWith("m.gguf", bytes) };
  const tokenizer = fileWith("tokenizer.json", JSON.stringify({ pre_tokenizer: { type: "ByteLevel" } }));
  const make = (restoring) =>
    withPreTokenizer({ job: testJob(folderWith()), scratch: folderWith(), restoring }, converted, tokenizer, "m");

  const named = await make();
  expect((await readGguf(named.file, "m")).metadata["tokenizer.ggml.pre"]).toBe("gpt-2");
  expect((await make({ blobs: [named] })).hash).toBe(named.hash);
  expect((await make({ blobs: [converted] })).hash).toBe(converted.hash);
});
