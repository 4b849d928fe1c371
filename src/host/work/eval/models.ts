import { json, text } from "node:stream/consumers";
import * as z from "zod";
import { AirlabError, badInput, messageOf } from "../../../shared/error.ts";
import { suggest } from "../../../shared/text/suggest.ts";
import type { Job } from "../../job.ts";
import { ask, modelsOf } from "../../lab/relay/server.ts";
import { requireAllowedServer } from "../../lab/site-policy/enforce.ts";
import type { Lab } from "../../provision/lab-file/lab-file.ts";
import { declaredUpstream, endpointUpstream, isCloudModel, type Upstream } from "../../provision/lab-file/server.ts";
import { readProfile } from "../../provision/models/check/profile.ts";
import { listModels } from "../../provision/models/inventory.ts";
import type { SolveOptions } from "../solve/options.ts";

export interface Entrant {
  model: string;
  /** Absent if its server does not say. */
  digest?: string;
  /** Absent for the lab's own Ollama. */
  server?: string;
}

type Reach = Pick<SolveOptions, "endpoint" | "silenceMs">;

const TAGS_WITHIN_MS = 10_000;
const tagsSchema = z.object({ models: z.array(z.object({ name: z.string(), digest: z.string().optional() })) });

/** The models that the typed names mean, or the only one. A wrong name shows here, before any work. */
export async function findCandidates(job: Job, lab: Lab, typed: string[], reach: Reach): Promise<Entrant[]> {
  const { server } = lab.config;
  const upstream = reach.endpoint ? endpointUpstream(reach.endpoint) : server && declaredUpstream(server);
  const found = upstream ? await outside(job, upstream, typed, reach) : await inStore(job, lab, typed);
  return [...new Map(found.map((candidate) => [candidate.model, candidate])).values()];
}

async function inStore(job: Job, lab: Lab, typed: string[]): Promise<Entrant[]> {
  const all = await listModels(job.home, lab);
  const profiles = await Promise.all(all.map(({ name }) => readProfile(job.home.models, name).catch(() => undefined)));
  const stored = all.filter((_, at) => !profiles[at]?.embeds);
  const names = stored.map(({ name }) => name);
  if (names.length === 0)
    throw badInput("The lab has no model.", "Add one with `airlab model add`, or give --endpoint.");
  return orTheOnly(typed, names).map((wanted) => {
    const found = stored.find(({ name }) => name === meantBy(wanted, names));
    if (!found) throw badInput(`"${wanted}" is not one of the lab's models.`, suggest(wanted, names));
    if (found.state.endsWith("locked")) return { model: found.name, digest: found.digest };
    throw new AirlabError(`${found.name} is ${found.state}.`, "Add the model again, or install the bundle again.");
  });
}

async function outside(job: Job, upstream: Upstream, typed: string[], reach: Reach): Promise<Entrant[]> {
  await requireAllowedServer(job.home, upstream.url);
  job.progress({ type: "notice", text: `The tasks go to ${upstream.url}, which no audit covers.` });
  const listed = await modelsOf(upstream);
  if (listed.length === 0 && typed.length === 0)
    throw new AirlabError(`${upstream.url} lists no model.`, "Check that it is up, or name a model with --model.");
  const tags = upstream.api === "ollama" ? await tagsOf(job, upstream) : [];
  const found: Entrant[] = [];
  for (const wanted of orTheOnly(typed, listed)) {
    const model = meantBy(wanted, listed) ?? (await requireServed(job, upstream, wanted, listed, reach));
    const tag = tags.find(({ name }) => [model, `${model}:latest`].includes(name));
    found.push({ model, digest: tag?.digest, server: upstream.url });
  }
  return found;
}

function orTheOnly(typed: string[], served: string[]): string[] {
  if (typed.length > 0) return typed;
  if (served.length === 1) return served;
  throw badInput("No model is named.", `Give --model for each to compare: ${served.slice(0, 20).join(", ")}.`);
}

function meantBy(typed: string, served: string[]): string | undefined {
  const isMeant = (name: string) => [typed, `${typed}:latest`].some((one) => one.toLowerCase() === name.toLowerCase());
  return served.includes(typed) ? typed : served.find(isMeant);
}

/** A server may serve more than it lists, so it is asked for one token. */
async function requireServed(job: Job, upstream: Upstream, model: string, listed: string[], reach: Reach) {
  const remedy = listed.length > 0 ? suggest(model, listed.slice(0, 100)) : "Check the model's name.";
  if (upstream.models || isCloudModel(model)) throw badInput(`The lab may not use "${model}" there.`, remedy);
  const body = JSON.stringify({ model, messages: [{ role: "user", content: "Hello" }], max_tokens: 1 });
  const signal = AbortSignal.any([job.signal, AbortSignal.timeout(reach.silenceMs)]);
  const reply = await ask(upstream, "/v1/chat/completions", signal, body).catch(unreachable(upstream));
  const said = (await text(reply).catch(unreachable(upstream))).slice(0, 200).trim();
  const answer = `${upstream.url} answered ${reply.statusCode} for "${model}": ${said}`;
  if (reply.statusCode === 400 || reply.statusCode === 404) throw badInput(answer, remedy);
  if (reply.statusCode !== 200) throw new AirlabError(answer, "Check the model server.");
  const doubt = `The server does not list "${model}", but answers to it. Some give every name the same model.`;
  if (listed.length > 0) job.progress({ type: "notice", text: doubt });
  return model;
}

async function tagsOf(job: Job, upstream: Upstream): Promise<z.output<typeof tagsSchema>["models"]> {
  const signal = AbortSignal.any([job.signal, AbortSignal.timeout(TAGS_WITHIN_MS)]);
  const reply = await ask(upstream, "/api/tags", signal).catch(unreachable(upstream));
  return tagsSchema.safeParse(await json(reply).catch(() => undefined)).data?.models ?? [];
}

const unreachable =
  ({ url }: Upstream) =>
  (error: unknown): never => {
    throw new AirlabError(`${url} gave no answer: ${messageOf(error)}`, "Check that the model server is up.");
  };
