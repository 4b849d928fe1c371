// The language server, on standard input and output.
import { createProtocolConnection } from "vscode-languageserver-protocol/node";
import { HOST_FOLDERS } from "../../src/shared/agent/host-folders.ts";
import { serveLanguage } from "../../src/workbench/agent/lsp/server.ts";
import { hasLanguageServer } from "../../src/workbench/agent/opencode/language-servers.ts";

if (hasLanguageServer()) {
  const connection = createProtocolConnection(process.stdin, process.stdout);
  serveLanguage(connection, process.cwd(), JSON.parse(process.env[HOST_FOLDERS] ?? "[]"), process.exit);
} else {
  console.error("This lab's lock is from before the language server.\nRun `airlab setup`.");
  process.exitCode = 3;
}
