// The simulators and the lookup as an MCP server, on standard input and output. Paths are relative to the current folder.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { simulatorServer } from "../../src/workbench/agent/mcp/server.ts";
import { judge } from "../../src/workbench/judge/judge.ts";
import { installedSimulators } from "../../src/workbench/judge/simulators/installed.ts";
import { lookUp } from "../../src/workbench/lookup/lookup.ts";

const scratch = mkdtempSync(join(tmpdir(), "airlab-mcp-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
const server = simulatorServer({ folder: process.cwd(), scratch, judge, lookUp, installed: installedSimulators() });
// Closing cancels the calls in progress, which ends their simulations.
const close = () => server.close().finally(() => process.stdin.destroy());
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, close);
process.stdin.once("end", close);
await server.connect(new StdioServerTransport());
