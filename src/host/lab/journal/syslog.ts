import { spawn } from "node:child_process";
import { asset } from "../../assets.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import { isHeld } from "../../system/mutex.ts";
import { tryCommand } from "../../system/try-command.ts";
import { readSitePolicies } from "../site-policy/read.ts";
import type { JournalEntry } from "./entry.ts";

const SYSTEM_SOCKET = "/dev/log";

/** The sockets that get entries: the system's if a site policy asks, and the one that AIRLAB_SYSLOG names. */
async function syslogSockets(home: Home): Promise<string[]> {
  const chosen = process.env.AIRLAB_SYSLOG?.trim() ?? "";
  // A damaged policy stops every command but those that must still record, such as `down`.
  const isAsked = (await readSitePolicies(home).catch(() => [])).some(({ syslog }) => syslog);
  const isOn = isAsked || /^(1|true|yes)$/i.test(chosen);
  return [...new Set([...(isOn ? [SYSTEM_SOCKET] : []), ...(chosen.startsWith("/") ? [chosen] : [])])];
}

/** The journal has the entries already, so a syslog that is down stops nothing. */
export async function sendToSyslog(job: Job, entries: JournalEntry[]): Promise<void> {
  const input = entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
  for (const socket of await syslogSockets(job.home)) {
    const flags = ["--socket", socket, "--socket-errors=on", "--size", "65000", "--tag", "airlab"];
    const sent = await tryCommand({ input, timeout: "10s" })`exec logger ${flags}`;
    if (!sent.ok)
      job.progress({ type: "notice", text: `syslog did not get the journal's entries. ${sent.stderr}`.trim() });
  }
}

/** Has `airlab journal --forward` pass attempts on while no other command runs. It ends with the last lab. */
export async function ensureForwarder(home: Home): Promise<void> {
  if ((await syslogSockets(home)).length === 0 || (await isHeld(home, "forward"))) return;
  spawn(process.execPath, [asset("bin/airlab.js"), "journal", "--forward"], {
    env: { ...process.env, AIRLAB_HOME: home.root },
    cwd: "/",
    detached: true,
    stdio: "ignore",
  })
    .on("error", () => {})
    .unref();
}
