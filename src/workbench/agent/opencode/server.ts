import { createOpencodeClient, type OpencodeClient } from "@opencode-ai/sdk/v2/client";
import { AirlabError } from "../../../shared/error.ts";
import { type Child, type ChildOptions, startChild } from "./child.ts";

export interface Server extends Pick<Child, "running" | "stop"> {
  url: string;
  /** One server works in any number of folders, each with its own settings and plugins. */
  client(directory: string): OpencodeClient;
}

/** Starts `opencode serve` in the workbench, through the launcher. `signal` limits only the wait for it. */
export async function startServer({ cwd, env }: ChildOptions, signal: AbortSignal): Promise<Server> {
  let child!: Child;
  const listening = new Promise<string>((resolve, reject) => {
    const fail = (why: string) =>
      reject(new AirlabError(`OpenCode ${why}. ${child.output().slice(-500)}`.trim(), "Type `airlab doctor`."));
    child = startChild("opencode", ["serve", "--hostname=127.0.0.1", "--port=0"], {
      cwd,
      env,
      onOutput() {
        const url = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(child.output())?.[1];
        if (url) resolve(url);
      },
    });
    child.closeInput();
    child.exited.then((code) => fail(`ended with ${code ?? "a signal"} before it listened`));
    signal.addEventListener("abort", () => fail("did not start in time"), { once: true });
  });
  const url = await listening.catch(async (error) => {
    await child.stop();
    throw error;
  });
  return {
    url,
    client: (directory) => createOpencodeClient({ baseUrl: url, directory }),
    running: child.running,
    stop: child.stop,
  };
}
