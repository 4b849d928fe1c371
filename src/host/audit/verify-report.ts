import { readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { badInput } from "../../shared/error.ts";
import { exists, ifPresent } from "../../shared/system/files.ts";
import { hashFile } from "../../shared/system/hash.ts";
import type { Witness } from "../lab/journal/verify.ts";
import { parseStored } from "../text/stored-json.ts";
import { Name, PARTS } from "../transfer/bundle/layout.ts";
import type { Signature } from "../transfer/bundle/open.ts";
import type { Problem } from "../transfer/bundle/problem.ts";
import { fingerprintOf, REPORT_NAMESPACE, signerOf } from "../transfer/bundle/ssh-signature.ts";
import type { TrustedKey } from "../transfer/bundle/trust.ts";
import type { AuditReport } from "./report/schema.ts";
import { REPORT } from "./save-report.ts";

const MAX_BYTES = 2 ** 26;

const reportSchema = z.looseObject({
  format: z.literal(1),
  verdict: z.enum(["air-gapped", "leaking", "inconclusive"]),
  started: z.number(),
  journal: z.object({ seq: z.number(), hash: z.string() }).optional(),
});

export interface ReportVerification
  extends Partial<Pick<AuditReport, "verdict" | "started" | "workload" | "origin" | "journal">> {
  /** A trusted key signed exactly this. It says nothing of the verdict. */
  ok: boolean;
  problems: Problem[];
  signature: Signature;
  /** The pages beside it that were checked too. */
  pages: string[];
}

/** The JSON file that a typed path means, if it means a report: that file, one of its pages, or their folder. */
export async function reportAt(path: string): Promise<string | undefined> {
  const info = await ifPresent(stat(path));
  if (!info?.isDirectory())
    return info && /\.(json(\.sig)?|html|xml)$/.test(path)
      ? path.replace(/\.(json\.sig|html|xml)$/, ".json")
      : undefined;
  // A genuine report that was dropped into a bundle must not vouch for that.
  const names = await readdir(path);
  const ofBundle = [...Object.values(Name), PARTS].map((name) => name.toLowerCase());
  return names.includes(REPORT) && !names.some((name) => ofBundle.includes(name.toLowerCase()))
    ? join(path, REPORT)
    : undefined;
}

async function readWhole(file: string): Promise<Buffer> {
  const info = await ifPresent(stat(file));
  if (info?.isFile() && info.size <= MAX_BYTES) return readFile(file);
  throw badInput(
    `${file} is missing, or is not a file of at most 64 MB.`,
    "Name a report's folder, as `airlab audit --out` wrote it.",
  );
}

export async function verifyReport(file: string, keys: TrustedKey[]): Promise<ReportVerification> {
  const bytes = await readWhole(file);
  const refuse = (detail: string, signature: Signature): ReportVerification => ({
    ...{ ok: false, problems: [{ kind: "untrusted", path: basename(file), detail }] },
    ...{ signature, pages: [] },
  });
  if (!(await exists(`${file}.sig`))) return refuse(`it has no ${basename(file)}.sig beside it`, { state: "none" });
  const armoured = new TextDecoder().decode(await readWhole(`${file}.sig`));
  const signer = signerOf(`${armoured.replaceAll("\r\n", "\n").trim()}\n`, bytes, REPORT_NAMESPACE);
  if (!signer) {
    const cause = bytes.includes("\r\n") ? "its line ends were changed to CRLF" : "one of the two has changed";
    return refuse(`the signature does not fit it; ${cause}`, { state: "bad" });
  }
  const key = fingerprintOf(signer);
  if (!keys.some(({ base64 }) => signer.equals(Buffer.from(base64, "base64"))))
    return refuse(`it was signed by the key ${key}, which is not a trusted key`, { state: "bad", key });

  const report = parseStored(String(bytes), reportSchema, file, "Run the audit again.") as unknown as AuditReport;
  const [problems, pages]: [Problem[], string[]] = [[], []];
  for (const [name, hash] of Object.entries(report.pages ?? {})) {
    // The three may have been given another name together.
    const path = basename(file).replace(/\.json$/i, name.slice(name.lastIndexOf(".")));
    const actual = await ifPresent(hashFile(join(dirname(file), path)));
    if (actual === hash) pages.push(path);
    else if (actual) problems.push({ kind: "damaged", path, detail: "it is not the page that was signed" });
  }
  const { verdict, started, workload, origin, journal } = report;
  return {
    ok: problems.length === 0,
    problems,
    signature: { state: "trusted", key },
    pages,
    verdict,
    started,
    workload,
    origin,
    journal,
  };
}

/** The journal's head that a report carries. One from before the journal has none. */
export async function witnessIn(file: string): Promise<Witness | undefined> {
  const { journal } = parseStored(String(await readWhole(file)), reportSchema, file, "Name a report's JSON file.");
  return journal && { ...journal, name: `The report ${file}` };
}
