import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { listFiles } from "../../src/shared/system/files.ts";
import { lspOutput } from "../../src/workbench/agent/hooks/lsp-output.ts";
import { OpenDocuments } from "../../src/workbench/agent/lsp/documents.ts";
import { looseSources } from "../../src/workbench/agent/lsp/loose-sources.ts";
import { WorkspaceFiles } from "../../src/workbench/agent/lsp/workspace-files.ts";
import { withOwnServer } from "../../src/workbench/agent/opencode/language-servers.ts";
import { folderWith } from "../support/folders.ts";

test("the lab's server has the files that lab.yaml gives to no other", () => {
  const other = { command: ["x"], extensions: [".sv", ".svh"] };
  expect(withOwnServer({ other }, true)).toEqual({
    other,
    "airlab-lsp": { command: ["airlab-lsp"], extensions: [".v", ".vh"] },
  });
  expect(withOwnServer(undefined, false)).toBeUndefined();
});

test("with no task, a file comes after what it needs, and of two modules of a name the nearer is taken", async () => {
  const root = folderWith({
    "a/top.sv": "module top; import pkg::*; leaf #(`WIDTH) u(); endmodule",
    "a/leaf.sv": "module leaf; top again(); endmodule",
    "b/leaf.sv": "module leaf; endmodule",
    "b/pkg.sv": 'package pkg;\n`include "lib/item.svh"\nendpackage',
    "inc/lib/item.svh": "class item; endclass",
    "b/macros.v": "`define WIDTH 8",
    "b/unused.sv": "module unused; endmodule",
  });
  const [all, facts] = [(await listFiles(root)).map((name) => join(root, name)), new WorkspaceFiles(root)];
  const sourcesFor = (name) => looseSources([join(root, name)], all, [], (file) => facts.factsOf(file));
  expect(sourcesFor("a/top.sv")).toMatchObject({
    files: ["b/pkg.sv", "a/leaf.sv", "b/macros.v", "a/top.sv"].map((name) => join(root, name)),
    include: [join(root, "inc")],
  });
  expect(sourcesFor("inc/lib/item.svh").files.map((file) => basename(file))).toEqual(["pkg.sv"]);
});

test("text that is as on the disk is not kept, so a later change there shows", () => {
  const file = join(folderWith({ "a.sv": "\uFEFFa\r\n" }), "a.sv");
  const documents = new OpenDocuments();
  documents.set(file, 1, "a\n");
  expect(documents.overlays).toEqual({});
  documents.set(file, 2, "b\n");
  expect(documents.overlays).toEqual({ [file]: "b\n" });
  writeFileSync(file, "b\n");
  documents.settle(file);
  expect(documents.overlays).toEqual({});
});

test("the agent gets a place as one line, counted from 1", async () => {
  const folder = folderWith({ "a.sv": "\n  module a;\n" });
  const said = async (result) => {
    const answer = { output: JSON.stringify(result), metadata: { result } };
    await lspOutput({ folder })["tool.execute.after"]({ tool: "lsp" }, answer);
    return answer.output;
  };
  const range = { start: { line: 1, character: 9 } };
  const place = { uri: pathToFileURL(join(folder, "a.sv")).href, range };
  expect(await said([place])).toBe("a.sv:2:10: module a;");
  expect(await said(Array(52).fill(place))).toMatch(/\n\(2 more\)$/);
  expect(await said([{ name: "a", selectionRange: range, children: [{ name: "b", selectionRange: range }] }])).toBe(
    "a 2:10\n b 2:10",
  );
  expect(await said([null])).toContain("No name");
  expect(await said([{ from: "another server" }])).toBe('[{"from":"another server"}]');
});
