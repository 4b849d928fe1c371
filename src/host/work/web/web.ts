import { once } from "node:events";
import { AirlabError } from "../../../shared/error.ts";
import type { Job } from "../../job.ts";
import type { RunningLab } from "../../lab/containers.ts";
import { writeJournal } from "../../lab/journal/append.ts";
import type { Site } from "../../lab/site.ts";
import { readPageFiles } from "./page-files.ts";
import { servePage } from "./server.ts";
import { openTunnel } from "./tunnel.ts";

export interface WebOptions {
  /** The folder that OpenCode works in, as the lab has it. */
  folder: string;
  port?: number;
  /** Gets the address, with its secret, once the page can be opened. */
  onReady(url: string): void;
}

/** Offers OpenCode's page to this machine's browser, until the job is aborted. */
export async function offerPage(
  job: Job,
  site: Site,
  lab: RunningLab,
  { folder, port = 0, onReady }: WebOptions,
): Promise<void> {
  const files = await readPageFiles(job, site);
  const tunnel = await openTunnel(lab.containers.workbench, folder, job.signal);
  try {
    const start = `/${Buffer.from(folder).toString("base64url")}/session`;
    const server = await servePage({ files, connect: tunnel.open, start, port });
    const record = (state: "started" | "stopped"): Promise<unknown> =>
      writeJournal(
        { ...job, signal: new AbortController().signal },
        { kind: "web", state, workspace: lab.workspace, port: server.port },
      );
    try {
      // Nobody has the secret until it is on record.
      await record("started");
      onReady(server.url);
      if (!job.signal.aborted) await Promise.race([tunnel.ended, once(job.signal, "abort")]);
    } finally {
      server.close();
    }
    await record("stopped");
  } finally {
    await tunnel.close();
  }
  if (!job.signal.aborted) throw new AirlabError("OpenCode or its lab has stopped.", "Type `airlab web` again.");
}
