import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { observe } from "../../src/host/audit/observe.ts";
import { verdictOf } from "../../src/host/audit/verdict.ts";
import { stopContainers } from "../../src/host/lab/containers.ts";
import { followLog } from "../../src/host/lab/engine/log.ts";
import { withThrowawayLab } from "../../src/host/lab/throwaway.ts";
import { parseLogLine, readNamespace } from "../../src/host/lab/traffic/client.ts";
import { analyzeTraffic } from "../../src/host/lab/traffic/watched.ts";
import { LEAKS, QUIET } from "../fixtures/leaks/programs.ts";
import { airlab } from "../support/cli.ts";
import { folderWith } from "../support/folders.ts";
import { testSite } from "../support/site.ts";

const fixture = (name) => readFileSync(asset(`test/fixtures/leaks/${name}`), "utf8");

/** Audits a bash script, through the real command. `codes` are the lines that it wrote to the file of that name. */
async function auditScript(script, files = {}) {
  const cwd = folderWith({ ...files, codes: "", "run.sh": script, "static.cpp": fixture("static.cpp") });
  const { exitCode, json } = await airlab(["audit", "--json", "--exec", "bash run.sh"], { cwd });
  return { exitCode, ...json, codes: readFileSync(join(cwd, "codes"), "utf8").split("\n") };
}

/** Audits `work`, which may also reach into the sentinel's container, as only the engine's owner can. */
async function auditWork(work) {
  const { job, site } = await testSite();
  return withThrowawayLab(job, site, {}, async (lab) => {
    const signal = async (name, program) => {
      const { processes } = await readNamespace(lab.boxes.sentinel);
      const { pid } = processes.find(({ container, process }) => container === "sentinel" && process === program);
      await lab.boxes.sentinel.run(["sh", "-c", `kill -${name} ${pid}`]);
    };
    const seen = await observe(job, lab, false, async () => {
      await work({ ...lab, signal });
      return [{ id: "work", ok: true }];
    });
    const { watched, attempts } = analyzeTraffic(seen);
    const failed = [...watched, ...seen.steps].filter(({ ok }) => !ok);
    const verdict = verdictOf({ sealed: seen.sealed, watched, exercised: seen.steps, attempts });
    await stopContainers([lab.containers.sentinel]);
    const log = [];
    for await (const line of await followLog(lab.containers.sentinel, job.signal)) log.push(line);
    return { verdict, attempts, failed, log };
  });
}

describe("programs that leak", () => {
  let running: ReturnType<typeof auditScript>;
  const together = () => {
    running ??= auditScript(`${LEAKS.map(([, line]) => `{ ${line}; } &`).join("\n")}\nwait`);
    return running;
  };

  test("the verdict is leaking, and the lab was watched throughout", async () => {
    const { verdict, exitCode, watched } = await together();
    expect([verdict, exitCode]).toEqual(["leaking", 1]);
    expect(watched.filter(({ ok }) => !ok)).toEqual([]);
  });

  test.each(LEAKS)("%s", async (_name, _line, expected) => {
    expect((await together()).attempts).toContainEqual(expect.objectContaining(expected));
  });

  test("each attempt names its container, command and step, or says why not", async () => {
    for (const attempt of (await together()).attempts) {
      const sender = attempt.process
        ? { container: "workbench", command: expect.any(String) }
        : { unnamed: "it was gone too soon" };
      expect(attempt).toMatchObject({ ...sender, step: expect.stringMatching(/^(exec|children)$/) });
    }
  });

  test("one packet, with nothing else, is enough", async () => {
    const { verdict, attempts } = await auditScript("echo x >/dev/udp/203.0.113.1/9");
    expect([verdict, attempts]).toMatchObject([
      "leaking",
      [{ protocol: "udp", address: "203.0.113.1", port: 9, count: 1 }],
    ]);
  });

  test("a detached child that speaks after the command has ended", async () => {
    const { attempts } = await auditScript("setsid -f sh -c 'sleep 3; getent hosts late.invalid' >/dev/null 2>&1");
    expect(attempts).toMatchObject([{ host: "late.invalid", command: "getent hosts late.invalid", step: "children" }]);
  });

  test("an attempt at shutdown, and one from another container", async () => {
    const { verdict, attempts } = await auditWork(async ({ boxes }) => {
      await boxes.ollama.run(["getent", "hosts", "ollama.invalid"]);
      const lastWords = "trap 'getent hosts bye.invalid; exit' TERM; touch /tmp/armed; while :; do sleep 1; done";
      const start = 'setsid -f sh -c "$0" >/dev/null 2>&1; until test -e /tmp/armed; do sleep 0.1; done';
      await boxes.workbench.run(["sh", "-c", start, lastWords]);
    });
    expect([verdict, attempts]).toMatchObject([
      "leaking",
      [
        { host: "ollama.invalid", container: "ollama" },
        { host: "bye.invalid", container: "workbench" },
      ],
    ]);
  });
});

describe("no false alarm", () => {
  let running: ReturnType<typeof auditScript>;
  // One audit is silent only if each script in it is. They run in turn, since some need a port to be closed.
  const inTurn = () => {
    const files = Object.fromEntries(QUIET.map(([, script], at) => [`${at}.sh`, script]));
    running ??= auditScript(
      `for at in ${[...QUIET.keys()].join(" ")}; do bash -e $at.sh; echo $? >> codes; done`,
      files,
    );
    return running;
  };

  test.each(QUIET.map(([name], at) => [name, at]))("for %s", async (_name, at) => {
    const { verdict, exitCode, attempts, watched, exercised, codes } = await inTurn();
    const failed = [...watched, ...exercised].filter(({ ok }) => !ok);
    expect(codes[at]).toBe("0");
    expect({ verdict, exitCode, attempts, failed }).toEqual({
      verdict: "air-gapped",
      exitCode: 0,
      attempts: [],
      failed: [],
    });
  });
});

test("100,000 tries and malformed bytes leave the sentinel alive, small and counting", async () => {
  let peakKilobytes = Number.NaN;
  const { verdict, attempts, failed, log } = await auditWork(async ({ boxes }) => {
    expect(await boxes.workbench.run(["node", "-"], { input: fixture("flood.cjs") })).toMatchObject({ exitCode: 0 });
    const { pid } = (await readNamespace(boxes.sentinel)).processes.find(
      ({ container, process }) => container === "sentinel" && process === "node",
    );
    const { stdout } = await boxes.sentinel.run(["cat", `/proc/${pid}/status`]);
    peakKilobytes = Number(/VmHWM:\s+(\d+)/.exec(stdout)[1]);
  });
  expect(verdict).toBe("leaking");
  expect(failed.filter(({ id }) => ["sentinel-alive", "workload"].includes(id))).toEqual([]);
  expect(attempts.reduce((sum, { count }) => sum + count, 0)).toBeGreaterThanOrEqual(100_000);
  expect(attempts).toContainEqual(expect.objectContaining({ protocol: "dns", detail: "malformed" }));
  expect(attempts.length).toBeLessThan(1020);
  expect(peakKilobytes).toBeLessThan(256 * 1024);
  expect(log.filter(parseLogLine).length).toBeGreaterThan(1000);
  expect(log.join("\n").length).toBeLessThan(1_000_000);
});

describe("a sentinel in trouble", () => {
  test.each(["node", "tap"])("killing its %s makes a quiet run inconclusive", async (program) => {
    const { verdict, failed } = await auditWork(({ signal }) => signal("KILL", program));
    expect(verdict).toBe("inconclusive");
    expect(failed.map(({ id }) => id)).toContain("sentinel-alive");
  });

  test("packets that it missed are still a finding", async () => {
    const { verdict, attempts, failed } = await auditWork(async ({ boxes, signal }) => {
      await signal("STOP", "tap");
      await boxes.workbench.run([
        "bash",
        "-c",
        "exec 3>/dev/udp/203.0.113.1/9; for i in {1..100000}; do echo >&3; done",
      ]);
      await signal("CONT", "tap");
    });
    expect([verdict, failed.map(({ id }) => id)]).toEqual(["leaking", ["kernel-counters"]]);
    expect(attempts.at(-1).protocol).toBe("unknown");
    expect(attempts.reduce((sum, { count }) => sum + count, 0)).toBe(100_000);
  });

  test("the workbench cannot reach its socket or its log", async () => {
    const { verdict, failed } = await auditWork(async ({ boxes }) => {
      const { processes } = await readNamespace(boxes.sentinel);
      const { pid } = processes.find(({ container, process }) => container === "sentinel" && process === "node");
      for (const line of [`ls /proc/${pid}/root/run/sentinel`, `echo x >/proc/${pid}/fd/1`, "ls /run/sentinel"]) {
        expect((await boxes.workbench.run(["sh", "-c", line])).exitCode, line).not.toBe(0);
      }
    });
    expect([verdict, failed]).toEqual(["air-gapped", []]);
  });
});
