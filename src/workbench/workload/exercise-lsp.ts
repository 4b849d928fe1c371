import { mkdir, readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { readLabSettings } from "../../shared/policy/image.ts";
import { withOwnServer } from "../agent/opencode/language-servers.ts";
import { startServer } from "../agent/opencode/server.ts";
import { openSession } from "../agent/opencode/session.ts";
import { call, expect, outputsOf } from "./expect.ts";
import { startScriptedModel } from "./scripted-model.ts";

/** Wrong in any language, so that a server which reports errors has one to report. */
const BROKEN = "module broken(;\n";
/** A project that tries to add a server, which must stay off. */
const PROJECT = { lsp: { "of-the-project": { command: ["true"], extensions: [".txt"] } } };

/** Has the agent write a file of the server's language in real OpenCode. It throws unless OpenCode then uses it. */
export async function exerciseLanguageServer(name: string, folder: string, signal: AbortSignal): Promise<string> {
  const { lsp = {} } = await readLabSettings();
  const [cwd, dataHome] = [join(folder, "project"), join(folder, "data")];
  await mkdir(cwd);
  await writeFile(join(cwd, "opencode.json"), JSON.stringify(PROJECT));
  const model = await startScriptedModel();
  model.script("Write it.", [
    call("write", { filePath: join(cwd, `broken${lsp[name]?.extensions[0]}`), content: BROKEN }),
  ]);

  const env = { ...model.env, AIRLAB_DEFAULT_PERMISSIONS: "1", XDG_DATA_HOME: dataHome };
  const server = await startServer({ cwd, env }, signal);
  try {
    const client = server.client(cwd);
    const session = await openSession(client, signal, { title: "Audit" });
    const [told] = outputsOf(await session.prompt("Write it.", signal), 1);
    const { data } = await client.lsp.status({}, { signal, throwOnError: true });
    expect(
      data.some(({ id, status }) => id === name && status === "connected"),
      `OpenCode could not start \`${lsp[name]?.command.join(" ")}\`, or got no answer from it.`,
    );
    expectOnly(Object.keys(withOwnServer(lsp) ?? {}), await readOpencodeLog(dataHome));
    return `OpenCode connected to it, with every built-in server off. The agent read: ${told?.slice(0, 280)}`;
  } finally {
    await server.stop();
    model.close();
  }
}

/** It is the only place where OpenCode lists the servers that it would start. */
export const readOpencodeLog = (dataHome = join(homedir(), ".local/share")): Promise<string> =>
  readFile(join(dataHome, "opencode/log/opencode.log"), "utf8");

export function expectOnly(declared: string[], log: string): void {
  const [, quoted, bare] = /"enabled LSP servers" serverIds=(?:"([^"]*)"|(\S+))/.exec(log) ?? [];
  const enabled = (quoted ?? bare)?.split(", ");
  expect(enabled, "OpenCode's log does not list its language servers.");
  const others = enabled.filter((id) => !declared.includes(id));
  expect(others.length === 0, `These servers are on too, and may download themselves: ${others.join(", ")}.`);
}
