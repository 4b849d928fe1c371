import * as lsp from "vscode-languageserver-protocol";
import type { FolderPair } from "../../../shared/agent/host-folders.ts";
import { isFolder } from "../../../shared/task/paths.ts";
import { OpenDocuments, readSource } from "./documents.ts";
import { HostPaths } from "./host-paths.ts";
import { SourceProject } from "./project.ts";
import { DiagnosticsPublisher } from "./publisher.ts";
import { type FileRange, type SlangQuestion, SlangWorker } from "./slang-worker.ts";

const MAX_SYMBOLS = 200;

const CAPABILITIES: lsp.ServerCapabilities = {
  textDocumentSync: { openClose: true, change: lsp.TextDocumentSyncKind.Full, save: true },
  definitionProvider: true,
  referencesProvider: true,
  hoverProvider: true,
  documentSymbolProvider: true,
  workspaceSymbolProvider: true,
};

/** A language server for SystemVerilog. `exit` gets the code that the protocol asks for. */
export function serveLanguage(
  connection: lsp.ProtocolConnection,
  folder: string,
  hostFolders: FolderPair[],
  exit: (code: number) => void,
): void {
  const [paths, documents, worker] = [new HostPaths(hostFolders), new OpenDocuments(), new SlangWorker()];
  const warn = (message: string): void =>
    void connection.sendNotification(lsp.LogMessageNotification.type, { type: lsp.MessageType.Warning, message });
  const send = (file: string, diagnostics: lsp.Diagnostic[], version?: number): void =>
    void connection
      .sendNotification(lsp.PublishDiagnosticsNotification.type, { uri: paths.uriOf(file), version, diagnostics })
      .catch(() => {});
  let project: SourceProject;
  let publisher: DiagnosticsPublisher;
  let isShutDown = false;

  // The client's process id is not watched, as is usual: an editor on the host has none in the lab.
  connection.onRequest(lsp.InitializeRequest.type, ({ rootUri, workspaceFolders }) => {
    const asked = [workspaceFolders?.[0]?.uri ?? rootUri ?? []].flat().map((uri) => paths.fileOf(uri));
    project = new SourceProject(asked.find((root) => root !== "/" && isFolder(root)) ?? folder, documents, warn);
    publisher = new DiagnosticsPublisher(documents, project, worker, send);
    worker.start();
    return { capabilities: CAPABILITIES, serverInfo: { name: "airlab-lsp" } };
  });
  connection.onRequest(lsp.ShutdownRequest.type, () => {
    isShutDown = true;
  });
  const end = (): void => {
    worker.stop();
    exit(isShutDown ? 0 : 1);
  };
  connection.onNotification(lsp.ExitNotification.type, end);
  connection.onClose(end);

  const changed = ({ uri }: lsp.TextDocumentIdentifier, change: (file: string) => void): void => {
    // An editor's unnamed buffer, or its view of an old revision.
    if (!uri.startsWith("file:")) return;
    change(paths.fileOf(uri));
    publisher.refresh(paths.fileOf(uri));
  };
  connection.onNotification(lsp.DidOpenTextDocumentNotification.type, ({ textDocument: document }) =>
    changed(document, (file) => documents.set(file, document.version, document.text)),
  );
  connection.onNotification(lsp.DidChangeTextDocumentNotification.type, ({ textDocument, contentChanges }) =>
    changed(textDocument, (file) => documents.set(file, textDocument.version, contentChanges.at(-1)?.text ?? "")),
  );
  connection.onNotification(lsp.DidSaveTextDocumentNotification.type, ({ textDocument }) =>
    changed(textDocument, (file) => documents.settle(file)),
  );
  connection.onNotification(lsp.DidCloseTextDocumentNotification.type, ({ textDocument }) =>
    changed(textDocument, (file) => documents.close(file)),
  );
  connection.onNotification(lsp.DidChangeWatchedFilesNotification.type, () => publisher.refresh());

  async function about(at: lsp.TextDocumentPositionParams, isSearch = false): Promise<SlangQuestion> {
    const { position } = at;
    const file = paths.fileOf(at.textDocument.uri);
    const { overlays } = documents;
    const line = (overlays[file] ?? readSource(file))?.split(/\r\n?|\n/)[position.line] ?? "";
    const word = [...line.matchAll(/[\w$]+/g)].find((each) => each.index + each[0].length >= position.character)?.[0];
    return { sources: await project.sourcesFor(file, isSearch ? word : undefined), overlays, file, position };
  }
  const locations = (found: FileRange[] | null): lsp.Location[] =>
    (found ?? []).map(({ file, range }) => ({ uri: paths.uriOf(file), range }));

  connection.onRequest(lsp.DefinitionRequest.type, async (at) =>
    locations(await worker.ask("definition", await about(at))),
  );
  connection.onRequest(lsp.ReferencesRequest.type, async (at) => {
    const includeDeclaration = at.context?.includeDeclaration ?? true;
    return locations(await worker.ask("references", { ...(await about(at, true)), includeDeclaration }));
  });
  connection.onRequest(lsp.HoverRequest.type, async (at) => {
    const found = await worker.ask("hover", await about(at));
    if (!found) return null;
    // All of it is code, so that a comment cannot have an editor load an image.
    const text = [found.code, ...(found.facts.length > 0 ? [`// ${found.facts.join(" ")}`] : [])].join("\n");
    const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
    return { contents: { kind: lsp.MarkupKind.Markdown, value: `${fence}systemverilog\n${text}\n${fence}` } };
  });

  connection.onRequest(lsp.DocumentSymbolRequest.type, async ({ textDocument }) => {
    const file = paths.fileOf(textDocument.uri);
    const sources = { ...(await project.sourcesFor(file)), files: [file] };
    return (await worker.ask("symbols", { sources, overlays: documents.overlays })).flat();
  });
  connection.onRequest(lsp.WorkspaceSymbolRequest.type, async ({ query }) => {
    const files = await project.mentioning(query);
    const sources = { files, include: [], defines: [], parameters: [] };
    const outlines = await worker.ask("symbols", { sources, overlays: documents.overlays });
    const flat = (symbols: lsp.DocumentSymbol[], uri: string, containerName?: string): lsp.SymbolInformation[] =>
      symbols.flatMap(({ name, kind, selectionRange: range, children = [] }) => [
        ...(name.toLowerCase().includes(query.toLowerCase())
          ? [{ name, kind, containerName, location: { uri, range } }]
          : []),
        ...flat(children, uri, name),
      ]);
    const found = outlines.flatMap((symbols, at) => flat(symbols, paths.uriOf(files[at] ?? "")));
    const rankOf = ({ name, containerName }: lsp.SymbolInformation): number =>
      2 * Number(name !== query) + Number(!!containerName);
    return found.sort((a, b) => rankOf(a) - rankOf(b)).slice(0, MAX_SYMBOLS);
  });
  connection.listen();
}
