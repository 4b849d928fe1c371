import { execFile } from "node:child_process";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type { Facts, Plan } from "../../shared/workload/catalogue.ts";
import type { Child } from "../agent/opencode/child.ts";
import { type Server, startServer } from "../agent/opencode/server.ts";
import { openSession, type SessionTurn } from "../agent/opencode/session.ts";
import { PROJECTS, type ProjectName } from "./projects.ts";
import {
  type ScriptedModel,
  type ScriptedReply,
  type ScriptedRequest,
  startScriptedModel,
  textOf,
} from "./scripted-model.ts";

/** Does one step. It returns what it saw, and throws if that is not what it expected. */
export type StepCode = (bench: Bench, signal: AbortSignal) => Promise<string>;

export interface Played extends SessionTurn {
  /** The last that the model got in this session. */
  lastRequest?: ScriptedRequest;
}

/** What the steps share. Each part starts when a step first needs it, so that any step can run alone. */
export class Bench {
  readonly facts: Facts = { contextTokens: null, versions: {} };
  /** Programs that stay up until the workload ends. */
  readonly running: Pick<Child, "running" | "stop">[] = [];
  readonly #folders = new Map<ProjectName, Promise<string>>();
  #server?: Promise<Server>;
  #prompts = 0;

  private constructor(
    readonly plan: Plan,
    readonly workspace: string,
    readonly model: ScriptedModel,
  ) {}

  static async open(plan: Plan, workspace: string): Promise<Bench> {
    return new Bench(plan, workspace, await startScriptedModel());
  }

  /** The variables for an OpenCode that talks to the scripted model. */
  get env(): Record<string, string> {
    return { ...this.model.env, AIRLAB_DEFAULT_PERMISSIONS: "1" };
  }

  folder(name: ProjectName = "design"): Promise<string> {
    const folder = this.#folders.get(name) ?? makeProject(join(this.workspace, name), PROJECTS[name]);
    this.#folders.set(name, folder);
    return folder;
  }

  /**
   * A place for an OpenCode that runs beside the server: a copy of a project, and a database that only such runs
   * share. Neither Git's index nor SQLite likes two writers.
   */
  async aside(name: ProjectName): Promise<{ cwd: string; env: Record<string, string> }> {
    const cwd = await makeProject(join(this.workspace, `${name}-copy`), PROJECTS[name]);
    return { cwd, env: { OPENCODE_DB: "aside.db" } };
  }

  /** The server, once it has loaded the design's plugins. If that fails, so does every step that needs it. */
  server(signal: AbortSignal): Promise<Server> {
    this.#server ??= (async () => {
      const cwd = await this.folder();
      const server = await startServer({ cwd, env: this.env }, signal);
      this.running.push(server);
      await server.client(cwd).tool.ids({}, { signal, throwOnError: true });
      return server;
    })();
    return this.#server;
  }

  /** A new prompt, to which the model will give `replies`. */
  script(replies: ScriptedReply[]): string {
    const prompt = `Do job ${++this.#prompts}.`;
    this.model.script(prompt, replies);
    return prompt;
  }

  /** Has the model give `replies` in a new session. */
  async play(replies: ScriptedReply[], signal: AbortSignal, project?: ProjectName): Promise<Played> {
    const client = (await this.server(signal)).client(await this.folder(project));
    const session = await openSession(client, signal, { title: "Audit" });
    const prompt = this.script(replies);
    const turn = await session.prompt(prompt, signal);
    const isOwn = ({ messages }: ScriptedRequest) => messages.some((message) => textOf(message).includes(prompt));
    return { ...turn, lastRequest: this.model.requests.findLast(isOwn) };
  }

  async close(): Promise<void> {
    await Promise.all(this.running.map((program) => program.stop()));
    this.model.close();
  }
}

async function makeProject(folder: string, files: Record<string, string>): Promise<string> {
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content);
  }
  // OpenCode takes snapshots only in a repository.
  await promisify(execFile)("git", ["init", "--quiet", folder]);
  return folder;
}
