import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { LANGUAGE_SERVER } from "../../../shared/agent/host-folders.ts";
import { readLabSettings } from "../../../shared/policy/image.ts";
import { some } from "../../../shared/text/some.ts";
import { hasLanguageServer, withOwnServer } from "../../agent/opencode/language-servers.ts";
import { lookUp } from "../../lookup/lookup.ts";
import type { StepCode } from "../bench.ts";
import { expectOnly, readOpencodeLog } from "../exercise-lsp.ts";
import { call, expectText, outputsOf } from "../expect.ts";
import { plainPdf } from "../plain-pdf.ts";

export const languageServer: StepCode = async (bench, signal) => {
  const servers = withOwnServer((await readLabSettings()).lsp) ?? {};
  const [ending] = servers[LANGUAGE_SERVER]?.extensions ?? [];
  if (!ending) return "OpenCode does not start it: lab.yaml names another, or the lock is from before it.";
  const filePath = join(await bench.folder(), `rtl/wrapper${ending}`);
  const replies = [
    call("write", { filePath, content: "module wrapper;\n  counter inner();\nendmodule\n" }),
    // This waits for the server to start, as an edit does for only a few seconds.
    call("lsp", { operation: "goToDefinition", filePath, line: 2, character: 3 }),
    call("edit", { filePath, oldString: "inner()", newString: "inner(.no_such_port())" }),
  ];
  const [, found, edited] = outputsOf(await bench.play(replies, signal), 3);
  expectText(edited, "no_such_port", "What the agent was told of its edit");
  expectText(found, "rtl/counter.sv:", "The definition");
  expectOnly(Object.keys(servers), await readOpencodeLog());
  return "It reported a wrong port after an edit, and found a module in another file. Every built-in server is off.";
};

export const lookup: StepCode = async (bench, signal) => {
  const folder = await bench.folder();
  const [sentence, hasReader] = ["The quiescence window is 42 cycles.", hasLanguageServer()];
  await writeFile(
    join(folder, hasReader ? "spec.pdf" : "spec.md"),
    hasReader ? plainPdf([["Cover"], [sentence]]) : sentence,
  );
  const [found] = outputsOf(await bench.play([call("sim_lookup", { words: "quiescence window" })], signal), 1);
  expectText(found, "42 cycles", "The passage");
  const { searched, unread } = await lookUp(
    folder,
    { words: "reset", limit: 1, within: [] },
    { progress() {}, signal },
  );
  const left = unread.length > 0 ? ` Not read whole: ${some(unread.map(({ file }) => file))}.` : "";
  return `It found a sentence in ${hasReader ? "a PDF" : "a document"}, among ${searched.passages} passages of ${searched.files} files.${left}`;
};
