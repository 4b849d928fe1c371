import { spawn } from "node:child_process";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createProtocolConnection } from "vscode-languageserver-protocol/node";
import { asset } from "../../src/host/assets.ts";
import { until } from "./cli.ts";
import { read } from "./folders.ts";
import { TEST_ENV } from "./home.ts";

/** An editor on this machine, with the lab's language server for a folder. */
export async function openEditor(root) {
  const env = { ...process.env, ...TEST_ENV, PWD: root };
  const child = spawn(process.execPath, [asset("bin/airlab.js"), "exec", "--", "airlab-lsp"], { cwd: root, env });
  const connection = createProtocolConnection(child.stdout, child.stdin);
  const [shown, versions, texts, logged] = [new Map(), new Map(), new Map(), []];
  const nameOf = (uri) => relative(root, fileURLToPath(uri));
  const uriOf = (name) => pathToFileURL(join(root, name)).href;
  connection.onNotification("textDocument/publishDiagnostics", (said) => shown.set(nameOf(said.uri), said));
  connection.onNotification("window/logMessage", ({ message }) => logged.push(message));
  connection.listen();
  await connection.sendRequest("initialize", { processId: process.pid, rootUri: uriOf("."), capabilities: {} });

  const textOf = (name) => texts.get(name) ?? read(root, name).replace(/^\uFEFF/, "");
  /** The place of a text, or of the | in it. */
  function at(name, marked) {
    const index = textOf(name).indexOf(marked.replace("|", ""));
    if (index < 0) throw new Error(`${name} lacks ${marked}`);
    const lines = textOf(name)
      .slice(0, index + Math.max(0, marked.indexOf("|")))
      .split("\n");
    return { textDocument: { uri: uriOf(name) }, position: { line: lines.length - 1, character: lines.at(-1).length } };
  }
  const places = (found) => found.map(({ uri, range }) => `${nameOf(uri)}:${range.start.line + 1}`);
  const problems = (name) =>
    (shown.get(name)?.diagnostics ?? []).map(({ range, message }) => `${range.start.line + 1}: ${message}`);
  return {
    ...{ at, problems, logged, shown, uriOf },
    ask: (method, params) => connection.sendRequest(method, params),
    definition: async (...place) => places(await connection.sendRequest("textDocument/definition", at(...place))),
    references: async (name, marked, includeDeclaration = true) =>
      places(
        await connection.sendRequest("textDocument/references", {
          ...at(name, marked),
          context: { includeDeclaration },
        }),
      ),
    /** Opens a file, or changes it without saving. Returns its diagnostics. */
    async type(name, text = textOf(name)) {
      const version = (versions.get(name) ?? 0) + 1;
      const textDocument = { uri: uriOf(name), languageId: "systemverilog", version, text };
      versions.set(name, version);
      texts.set(name, text);
      await connection.sendNotification(`textDocument/${version > 1 ? "didChange" : "didOpen"}`, {
        textDocument,
        contentChanges: [{ text }],
      });
      await until(() => shown.get(name)?.version === version);
      return problems(name);
    },
    async close() {
      await connection.sendRequest("shutdown");
      const ended = new Promise((resolve) => child.on("close", resolve));
      await connection.sendNotification("exit");
      return ended;
    },
  };
}
