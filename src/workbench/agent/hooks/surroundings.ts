import { execFile } from "node:child_process";
import type { Session, Todo } from "@opencode-ai/sdk/v2/client";
import type { CheckResult } from "../../../shared/check/result.ts";
import type { Surroundings } from "./hooks.ts";

type Lookup<Data> = (request: { path: { id: string }; throwOnError: true }) => Promise<{ data: Data }>;

/** The parts of a plugin's client that the hooks may use. They cannot prompt with it. */
export interface ReadingClient {
  session: { get: Lookup<Session>; todo: Lookup<Todo[]> };
  tui: {
    showToast(request: { body: { title: string; message: string; variant: "warning" | "info" } }): Promise<unknown>;
  };
}

export function surroundingsOf(client: ReadingClient, folder: string): Surroundings {
  return {
    folder,
    judge,
    session: async (id) => (await client.session.get({ path: { id }, throwOnError: true })).data,
    todos: async (id) => (await client.session.todo({ path: { id }, throwOnError: true })).data,
    async notify(message) {
      await client.tui.showToast({ body: { title: "airlab", message, variant: "warning" } }).catch(() => {});
    },
  };
}

/** `opencode run` shows no toasts, and the terminal interface has no room for standard error. */
export const newsFor =
  (client: ReadingClient) =>
  (message: string): void => {
    if (process.argv.slice(2).includes("run")) console.error(message);
    else client.tui.showToast({ body: { title: "airlab", message, variant: "info" } }).catch(() => {});
  };

/** In a process of its own, so that it does not hold up OpenCode. */
function judge(taskFile: string, until?: "lint"): Promise<CheckResult> {
  const args = ["/opt/airlab/judge.mjs", "--json", ...(until ? ["--lint"] : []), taskFile];
  return new Promise<string>((resolve, reject) =>
    execFile("node", args, { maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
      stdout ? resolve(stdout) : reject(new Error(stderr.trim() || error?.message)),
    ),
  ).then(JSON.parse);
}
