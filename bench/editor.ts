import { spawn } from "node:child_process";
import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { createProtocolConnection } from "vscode-languageserver-protocol/node";
import { asset } from "../src/host/assets.ts";
import { removeLabs } from "../src/host/lab/lasting.ts";
import { atMost, type Benchmark, seconds } from "./figure.ts";

const EDITS = 9;

/** From an edit on the host to its diagnostic. AIRLAB_BENCH_SOURCE is a file one folder below its project's top. */
const benchmark: Benchmark = async (job, { engine }) => {
  if (!process.env.AIRLAB_BENCH_SOURCE) {
    job.progress({
      type: "notice",
      text: "The language server is not measured: set AIRLAB_BENCH_SOURCE to a module's file.",
    });
    return [];
  }
  const file = resolve(process.env.AIRLAB_BENCH_SOURCE);
  const [root, uri, text] = [dirname(dirname(file)), pathToFileURL(file).href, await readFile(file, "utf8")];
  const server = spawn("node", [asset("bin/airlab.js"), "exec", "--workspace", root, "--", "airlab-lsp"]);
  const connection = createProtocolConnection(server.stdout, server.stdin);
  connection.listen();
  try {
    await connection.sendRequest("initialize", { rootUri: pathToFileURL(root).href, capabilities: {} });
    const times: number[] = [];
    for (let version = 0; version <= EDITS; version++) {
      const name = `undeclared_${version}`;
      const edited = text.replace("endmodule", `initial $display(${name});\nendmodule`);
      const change = { textDocument: { uri, version, text: edited }, contentChanges: [{ text: edited }] };
      const heard = new Promise<void>((done) =>
        connection.onNotification("textDocument/publishDiagnostics", (said) => {
          if (JSON.stringify(said).includes(name)) done();
        }),
      );
      const method = version > 0 ? "textDocument/didChange" : "textDocument/didOpen";
      times.push(await seconds(() => connection.sendNotification(method, change).then(() => heard)));
    }
    return [atMost(`From an edit to its diagnostic, the slowest of ${EDITS}`, Math.max(...times.slice(1)), 1)];
  } finally {
    server.stdin.end();
    await removeLabs(job, engine, root);
  }
};
export default benchmark;
