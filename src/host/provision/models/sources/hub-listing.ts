import * as z from "zod";
import { AirlabError, badInput } from "../../../../shared/error.ts";
import type { Job } from "../../../job.ts";
import type { Remote } from "../download.ts";
import { endpoint, get, NETWORK_REMEDY } from "../http.ts";

const hex = (length: number) => z.string().regex(new RegExp(`^[0-9a-f]{${length}}$`));
const treeSchema = z.array(
  z.object({
    type: z.string(),
    path: z.string(),
    oid: hex(40),
    size: z.number().int().nonnegative(),
    lfs: z.object({ oid: z.string() }).optional(),
  }),
);
const MAX_PAGES = 20;

/** The files of a repository at one commit, each labelled with its path. */
export async function listRepository(
  job: Job,
  repository: string,
  pinned?: string,
): Promise<{ revision: string; files: Remote[] }> {
  const hub = endpoint("HF_ENDPOINT", "https://huggingface.co");
  const token = process.env.HF_TOKEN?.trim();
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  const refusal = (status: string) =>
    badInput(
      `Hugging Face refused ${repository} (${status}): it does not exist, is private or gated, or is blocked here.`,
      "Check the name. For a private or gated model, set HF_TOKEN. For a model of Ollama's, write ollama:OWNER/NAME.",
    );
  async function read<T>(path: string, schema: z.ZodType<T>): Promise<{ value: T; query?: string }> {
    const response = await get(`${hub}/api/models/${repository}/${path}`, headers, job);
    const { data } = schema.safeParse(await response.json().catch(() => undefined));
    if ([401, 403, 404].includes(response.status)) throw refusal(String(response.status));
    if (!response.ok || !data)
      throw new AirlabError(`The hub gave no listing of ${repository} (${response.status}).`, NETWORK_REMEDY);
    return { value: data, query: /<[^>?]*(\?[^>]*)>; rel="next"/.exec(response.headers.get("link") ?? "")?.[1] };
  }

  const revision = pinned ?? (await read("revision/main", z.object({ sha: hex(40) }))).value.sha;
  const files: Remote[] = [];
  let query: string | undefined = "?recursive=true";
  for (let pages = 0; query; pages++) {
    if (pages === MAX_PAGES) throw badInput(`${repository} has too many files.`, "Download the model, and add that.");
    const page: { value: z.output<typeof treeSchema>; query?: string } = await read(
      `tree/${revision}${query}`,
      treeSchema,
    );
    query = page.query;
    for (const { path, oid, size, lfs } of page.value.filter(({ type }) => type === "file")) {
      // The hub hides the hashes of a gated model from those who may not download it.
      if (lfs && !hex(64).safeParse(lfs.oid).success) throw refusal("no hashes");
      const url = `${hub}/${repository}/resolve/${revision}/${path.split("/").map(encodeURIComponent).join("/")}`;
      files.push({ url, headers, label: path, hash: lfs ? `sha256:${lfs.oid}` : `git:${oid}`, bytes: size });
    }
  }
  return { revision, files };
}
