import { homedir } from "node:os";
import { join } from "node:path";
import { badInput, messageOf } from "../../shared/error.ts";
import type { LookupRequest, LookupResult } from "../../shared/lookup/wire.ts";
import { embeddingModel } from "../../shared/model/embedding.ts";
import { addVectors, nearest } from "./meaning.ts";
import { PassageIndex } from "./passage-index.ts";
import { kindOf } from "./read.ts";
import { documentsFor } from "./shelves.ts";
import { queryTerms } from "./terms.ts";
import { type Updating, updateIndex } from "./update.ts";

/** Raise it when passages or terms are made in another way. */
const INDEX_FORMAT = 1;
const CANDIDATES = 50;
/** Of reciprocal rank fusion: the larger, the less a first place counts over a tenth. */
const FUSION = 10;

/** The passages that best answer some words. `project` is the folder whose own documents count too. */
export async function lookUp(project: string, request: LookupRequest, updating: Updating): Promise<LookupResult> {
  const { words, limit, within } = request;
  const terms = queryTerms(words);
  if (words && terms.length === 0) throw badInput("There is no word in that.", "Give some words or an identifier.");
  const index = PassageIndex.open(join(homedir(), ".cache", "airlab-lookup", `index-${INDEX_FORMAT}.db`));
  try {
    const [files, model] = await Promise.all([documentsFor(project, within), embeddingModel()]);
    const { paths, unread } = await updateIndex(index, files, updating);
    const searched: LookupResult["searched"] = { files: paths.size, passages: index.ids().length };
    if (!words) {
      if (model) await addVectors(index, model, index.ids(), index.vectors(model.digest), updating);
      return { hits: [], unread, searched: { ...searched, embeddings: model?.name } };
    }

    const rankings = [index.matching(terms.join(" OR "), CANDIDATES).map(({ id }) => id)];
    const notice = (text: string): void => updating.progress({ type: "notice", text });
    try {
      const near = model && (await nearest(index, model, words, rankings[0] ?? [], updating));
      if (near) rankings.push(near.ids.slice(0, CANDIDATES));
      if (near && !near.isWhole)
        notice("Until `airlab lookup --index` has run, only passages that have your words are found.");
      searched.embeddings = model?.name;
    } catch (error) {
      updating.signal?.throwIfAborted();
      notice(`Only words were searched. ${messageOf(error)}`);
    }

    const hits = fused(rankings).map((id) => index.passage(id));
    const distinct = hits.filter(({ text }, at) => hits.findIndex((other) => other.text === text) === at);
    return {
      hits: distinct.slice(0, limit).map(({ document, at, heading, text }) => {
        const file = paths.get(document) ?? "";
        return { file, [kindOf(file) === "pdf" ? "page" : "line"]: at, ...(heading && { heading }), text };
      }),
      unread,
      searched,
    };
  } finally {
    index.close();
  }
}

function fused(rankings: number[][]): number[] {
  const scores = new Map<number, number>();
  for (const ranking of rankings)
    for (const [rank, id] of ranking.entries()) scores.set(id, (scores.get(id) ?? 0) + 1 / (FUSION + rank));
  return [...scores].sort((a, b) => b[1] - a[1]).map(([id]) => id);
}
