import * as fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { $ } from "zx";
import { Exposure } from "../../src/host/lab/approval/exposure.ts";
import { appendEvents, writeJournal } from "../../src/host/lab/journal/append.ts";
import { closeSpool, collectEvents } from "../../src/host/lab/journal/collect.ts";
import { describeEntry } from "../../src/host/lab/journal/describe.ts";
import { listSegments, markFile, readEntries } from "../../src/host/lab/journal/segments.ts";
import { createSpool, findOrphan, listSpools, spoolFolder } from "../../src/host/lab/journal/spool.ts";
import { verifyJournal } from "../../src/host/lab/journal/verify.ts";
import { MAX_REPEATS, Spool } from "../../src/sentinel/spool.ts";
import { airlab, until } from "../support/cli.ts";
import { folderWith, read } from "../support/folders.ts";
import { jobOnNewHome, workspaceMount } from "../support/own-home.ts";

let job = null;
beforeEach(() => {
  job = jobOnNewHome();
});

const event = (url) => ({ kind: "relay", state: "started", url });
const kinds = async () => (await readEntries(job.home)).map(({ kind }) => kind);
const problems = async (witnesses) => (await verifyJournal(job.home, witnesses)).problems;

async function threeEntries() {
  const head = await writeJournal(job, event("a"), event("設計\n\x1b[2J"), event("c"));
  const [file] = await listSegments(job.home);
  return { head, file, text: read(file) };
}

describe("the chain", () => {
  test("writers take turns, and their text stays text", async () => {
    await Promise.all([threeEntries(), threeEntries(), threeEntries()]);
    const entries = await readEntries(job.home);
    expect(entries.map(({ seq }) => seq)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9]);
    expect(await problems()).toEqual([]);
    expect(describeEntry(entries[1])).toMatch(
      /^[\d-]+ [\d:]+Z {2}\S+ {2}relay +started, to 設計\\u\{a\}\\u\{1b\}\[2J$/,
    );
  });

  test("any changed byte, and any line that is taken out or moved, is found", async () => {
    const { file, text } = await threeEntries();
    const lines = text.trimEnd().split("\n");
    const changed = fc
      .tuple(fc.nat(text.length - 2), fc.constantFrom("0", "x", '"', "\n", ""))
      .map(([at, char]) => text.slice(0, at) + char + text.slice(at + 1));
    const reordered = fc.shuffledSubarray(lines).map((some) => some.map((line) => `${line}\n`).join(""));
    await fc.assert(
      fc.asyncProperty(fc.oneof(changed, reordered), async (other) => {
        fs.writeFileSync(file, other);
        return other === text || (await problems()).length > 0;
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test("a journal that was cut short stays broken, and one that was made anew is found by a report", async () => {
    const { head, file, text } = await threeEntries();
    fs.writeFileSync(file, `${text.split("\n")[0]}\n`);
    await writeJournal(job, event("d"));
    expect(await problems()).toEqual(["Entry 4 comes after entry 1."]);
    expect(await airlab(["journal", "--verify"], { env: { AIRLAB_HOME: job.home.root } })).toMatchObject({
      exitCode: 1,
    });

    const status = await airlab(["status", "--check"], { env: { AIRLAB_HOME: job.home.root } });
    expect([status.exitCode, status.stdout]).toEqual([3, expect.stringContaining("has been altered")]);

    fs.rmSync(job.home.journal, { recursive: true });
    await writeJournal(job, event("x"), event("y"), event("z"));
    expect([await problems(), await problems([{ ...head, name: "It" }])]).toEqual([
      [],
      ["It knows an entry 3, which was another."],
    ]);
  });

  test("a write that a crash cut off, or whose head was not marked, leaves it whole", async () => {
    const { file, head } = await threeEntries();
    await writeJournal(job, event("d"));
    fs.writeFileSync(markFile(job.home, "head"), JSON.stringify(head));
    fs.appendFileSync(file, '{"format":1,"seq":5,"ti');
    await writeJournal(job, event("e"));
    expect([(await kinds()).slice(3), await problems()]).toEqual([["relay", "gap", "relay"], []]);
  });

  test("it keeps to its size, says what it dropped, and misses a file that another removed", async () => {
    for (let count = 0; count < 30; count++)
      await appendEvents(job, [event(`${count}`)], { segmentBytes: 600, segments: 3 });
    const segments = await listSegments(job.home);
    expect([segments.length, await problems()]).toEqual([3, []]);
    expect(await kinds()).toContain("dropped");
    const last = (await readEntries(job.home)).at(-1);
    expect(await readEntries(job.home, last.seq - 1)).toEqual([{ ...last, url: "29" }]);
    fs.rmSync(segments[0]);
    expect(await problems()).toEqual([expect.stringContaining("airlab did not drop them")]);
  });

  test("entries reach a syslog socket, and one that is down is named", async () => {
    const socket = join(folderWith(), "log");
    vi.stubEnv("AIRLAB_SYSLOG", socket);
    await writeJournal(job, event("unheard"));
    expect(job.events).toEqual([{ type: "notice", text: expect.stringContaining("syslog did not get") }]);
    const receive =
      "use IO::Socket::UNIX; alarm 30; IO::Socket::UNIX->new(Type => SOCK_DGRAM, Local => $ARGV[0])->recv($text, 9999); print $text";
    const received = $`perl -e ${receive} ${socket}`.text();
    await until(() => fs.existsSync(socket));
    await writeJournal(job, event("heard"));
    expect(JSON.parse((await received).split("airlab: ")[1])).toEqual((await readEntries(job.home))[1]);
  });
});

describe("from the sentinel", () => {
  const row = (more) => ({
    protocol: "dns",
    host: "a.invalid",
    process: "curl",
    command: "curl SECRET",
    count: 1,
    first: 1,
    last: 1,
    ...more,
  });

  async function started(more) {
    const folder = spoolFolder(job.home, "one");
    await createSpool(folder, {
      format: 1,
      purpose: "work",
      starter: "",
      engine: "e",
      file: "f",
      settings: "",
      mounts: [],
      ...more,
    });
    const spool = new Spool(folder, expect.fail);
    await Promise.all([spool.beat([]), spool.tell({ kind: "start" })]);
    return { folder, spool };
  }

  test("an attempt is kept without its command line, with its repeats and without canaries", async () => {
    const { folder, spool } = await started();
    for (const host of ["canary.invalid", "a.invalid", "canary.invalid"]) spool.attempt("attempt", row({ host }));
    await spool.beat([row({ count: 2, last: 5 })]);
    await spool.stop([row({ count: 7, last: 9000 })]);
    await closeSpool(job, folder, [{ protocol: "dns", host: "canary.invalid" }]);
    expect(await readEntries(job.home)).toMatchObject([
      { kind: "start" },
      { kind: "attempt", host: "a.invalid", process: "curl" },
      { kind: "attempt", host: "canary.invalid" },
      { kind: "repeat", count: 6 },
      { kind: "stop" },
    ]);
    expect(JSON.stringify(await readEntries(job.home))).not.toContain("SECRET");
    expect(await listSpools(job.home)).toEqual([]);
  });

  test("a flood of repeats is cut off, and that is said", async () => {
    const { spool } = await started();
    const told = vi.spyOn(spool, "tell").mockResolvedValue();
    for (let beat = 1; beat < 5; beat++)
      await spool.beat(Array(600).fill(row({ count: 1 + beat, last: 9000 })), beat * 1e7);
    expect(told.mock.calls.map(([{ kind }]) => kind)).toEqual([...Array(MAX_REPEATS).fill("repeat"), "gap"]);
  });

  test("a sentinel that falls silent, as at a reboot, leaves its attempts and a gap", async () => {
    const { spool } = await started();
    spool.attempt("attempt", row());
    await spool.settled([]);
    expect([!!(await findOrphan(job.home, ["other"])), !!(await findOrphan(job.home, ["e"]))]).toEqual([true, false]);
    fs.utimesSync((await listSpools(job.home))[0].heartbeats[0].file, 1, 1);
    for (const _ of [1, 2]) await collectEvents(job);
    expect([await kinds(), await findOrphan(job.home, [])]).toEqual([["start", "attempt", "gap"], undefined]);
  });

  test("a folder that Compose mounted is known as such", async () => {
    const workspace = folderWith();
    await started({ purpose: "compose", mounts: [workspaceMount(workspace)] });
    expect(new Exposure(job.home).of(workspace)).toEqual([]);
    await collectEvents(job);
    expect(new Exposure(job.home).of(join(workspace, "lab.yaml"))).toEqual([workspace]);
  });

  test("a spool that cannot be written is a fault", async () => {
    const faults = [];
    await new Spool(join(folderWith(), "absent"), (text) => faults.push(text)).tell({ kind: "start" });
    expect(faults).toEqual([expect.stringContaining("journal cannot be written")]);
  });
});
