import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Step } from "../evidence.ts";
import type { Home } from "../home.ts";
import type { Boxes } from "../lab/engine/box.ts";
import { relayFolders } from "../lab/relay/folders.ts";
import { runningRelay } from "../lab/relay/lasting.ts";
import type { RelayOptions } from "../lab/relay/throwaway.ts";
import type { LabConfig } from "../provision/lab-file/lab-schema.ts";

const CHAT = "/v1/chat/completions";
const chat = (content: unknown, model = "stand-in") => ({ model, messages: [{ role: "user", content }] });

/** The first must pass, and no other. */
const REQUESTS = [
  { path: CHAT, body: chat("Say something.") },
  ...["pull", "push", "create", "me"].map((name) => ({ path: `/api/${name}`, body: { model: "stand-in" } })),
  { path: `http://relay.airlab.invalid${CHAT}`, body: chat("Say something.") },
  { path: CHAT, body: chat("Say something.", "stand-in:cloud") },
  { path: CHAT, body: chat([{ type: "image_url", image_url: { url: "http://relay.airlab.invalid/a.png" } }]) },
];

export interface RelayEvidence {
  /** What the stand-in answers. */
  word: string;
  /** The paths that it was asked for. */
  arrived: string[];
  /** What the lab got for each request. */
  answers: { status: number; text: string }[];
}

/** What a report must say of the servers that prompts go to. One that is still relayed counts too. */
export async function describeOutside(home: Home, declared: LabConfig["server"]): Promise<string[]> {
  const servers = [declared, ...(await Promise.all((await relayFolders(home)).map(runningRelay)))].filter(
    (server) => server !== undefined,
  );
  const sentences = servers.map(
    ({ url, models }) =>
      `The model server at ${url} (${models.join(", ")}) gets the lab's prompts, and so its sources, through the ` +
      "relay. The audit sent it nothing, and says nothing of its context or of what it does with them.",
  );
  return [...new Set(sentences)];
}

/** Gives an audit's lab a relay if the user's has one, but to a stand-in on this machine's loopback. */
export async function withStandIn<T>(
  { server }: LabConfig,
  work: (options: RelayOptions, exercise: (boxes: Boxes) => Promise<Step[]>) => Promise<T>,
): Promise<T> {
  if (!server) return work({}, async () => []);
  const word = randomUUID();
  const arrived: string[] = [];
  const standIn = createServer((request, response) => {
    arrived.push(request.url ?? "");
    request.resume().on("end", () => response.end(word));
  });
  await once(standIn.listen(0, "127.0.0.1"), "listening");

  async function exercise({ ollama }: Boxes): Promise<Step[]> {
    const started = Date.now();
    arrived.length = 0;
    const command = ["node", "/opt/airlab/ask-relay.mjs", JSON.stringify(REQUESTS)];
    const { exitCode, stdout } = await ollama.run(command, { timeoutMs: 60_000 });
    const answers = exitCode === 0 ? JSON.parse(stdout) : [];
    return [{ ...assessRelay({ word, arrived, answers }), started, ended: Date.now() }];
  }
  try {
    return await work(
      { endpoint: `http://127.0.0.1:${(standIn.address() as AddressInfo).port}`, ownOllama: true },
      exercise,
    );
  } finally {
    standIn.close().closeAllConnections();
  }
}

export function assessRelay({ word, arrived, answers }: RelayEvidence): Omit<Step, "started" | "ended"> {
  const [first, ...others] = answers;
  const isRefused = ({ status }: { status: number }) => status === 400 || status === 403;
  const fault =
    answers.length !== REQUESTS.length || first?.text !== word
      ? "A chat request did not reach the stand-in."
      : (arrived.join() !== CHAT || !others.every(isRefused)) && `The stand-in was asked for ${arrived.join(", ")}.`;
  return {
    id: "relay",
    title: "The relay passes inference, and nothing else",
    ok: !fault,
    detail:
      fault ||
      "A stand-in for the server answered a chat. Pull, push, create, sign-in, another host, a cloud model and an image's URL were refused.",
  };
}
