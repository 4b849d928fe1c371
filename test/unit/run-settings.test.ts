import * as fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { beforeEach, describe, expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { findWaiting } from "../../src/host/lab/approval/approve.ts";
import { Exposure } from "../../src/host/lab/approval/exposure.ts";
import { orWithoutLimits, unenforcedIn } from "../../src/host/lab/limits.ts";
import { pinned } from "../../src/host/lab/mounts/guards.ts";
import { ownPathMounts } from "../../src/host/lab/mounts/own-paths.ts";
import { reportReach } from "../../src/host/lab/mounts/reach.ts";
import { requireMountsIn } from "../../src/host/lab/site-policy/enforce.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { baseUrl, socketOf } from "../../src/host/provision/lab-file/server.ts";
import { requireFreshLock } from "../../src/host/provision/lock/lock-file.ts";
import { memoryIn } from "../../src/host/text/bytes.ts";
import { makeBundle } from "../../src/host/transfer/bundle/bundle.ts";
import { airlab } from "../support/cli.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { jobOnNewHome, mount } from "../support/own-home.ts";

let job = null;
beforeEach(() => {
  job = jobOnNewHome();
});

const labOf = (text) => openLab(join(folderWith({ "lab.yaml": text }), "lab.yaml"));
const SOCKET = "server:\n  url: unix:/run/airlab/model.sock\n  models: [a]\n";

describe("a lab.yaml that only adds", () => {
  test.each(["mounts: [~/ip]\n", "format: 1\nlimits: { cpus: 2 }\n", SOCKET])(
    "has the usual lab's lock: %j",
    async (text) => {
      const lab = await labOf(text);
      expect(lab).toMatchObject({ base: asset("lab.yaml"), lockFile: asset("lab.lock.json") });
      await requireFreshLock(lab);
      await expect(makeBundle(job, lab, folderWith(), {})).rejects.toThrow("only adds to");
    },
  );

  test.each(["", "mounts: [/ip]\ncontext: 4096\n", SOCKET.replace("unix:/", "http://127.0.0.1/")])(
    "is not %j, which is a lab of its own",
    async (text) => expect(requireFreshLock(await labOf(text))).rejects.toThrow("has no lock yet"),
  );

  test("counts below its folder, unless anyone could have left it there, or a lab is named", async () => {
    const root = folderWith({
      "lab.yaml": "limits: { cpus: 2 }",
      "rtl/a": "",
      "net/lab.yaml": "topology: {}",
      "net/x/a": "",
    });
    const limitsIn = async (...call) => (await openLab(...call)).config.limits;
    expect(await limitsIn(undefined, join(root, "rtl"))).toEqual({ cpus: 2 });
    expect(await limitsIn(undefined, folderWith(), root)).toEqual({ cpus: 2 });
    expect(await limitsIn(asset("lab.yaml"), join(root, "rtl"))).toBeUndefined();
    expect(await limitsIn(undefined, join(root, "net/x"))).toBeUndefined();
    fs.chmodSync(root, 0o1777);
    expect(await limitsIn(undefined, join(root, "rtl"))).toBeUndefined();
  });

  test("and in a whole lab those keys leave the lock fresh", async () => {
    const folder = labFolder({
      "lab.yaml": (text) => `${text}mounts: [~/ip, ../pdk]\nlimits: { memory: 1.5G }\n${SOCKET}`,
    });
    const lab = await openLab(join(folder, "lab.yaml"));
    await requireFreshLock(lab);
    expect(lab.base).toBeUndefined();
    expect(lab.config).toMatchObject({
      mounts: [join(homedir(), "ip"), join(folder, "../pdk")],
      limits: { memory: 1.5 * 2 ** 30 },
    });
  });
});

test.each([
  ["mounts: /ip", "list of folders"],
  ['mounts: ["/ip:/ip:rw"]', "read-only, at its own path"],
  ["mounts: [~ann/ip]", "list of folders"],
  ["limits: { memory: 8 }", "with its unit"],
  ["limits: { memory: 1MB }", "at least 256MB"],
  ["limits: { cpus: 0 }", "number of processors"],
  ["limits: { cpu: 2 }", "cpus"],
])("%s is refused, with a remedy", async (text, remedy) => {
  await expect(labOf(text)).rejects.toMatchObject({ exitCode: 2, remedy: expect.stringContaining(remedy) });
});

test("sizes and socket addresses are read whole, or not at all", () => {
  const options = { seed: 15, numRuns: 300 };
  const unit = fc.constantFrom("G", "g", "GB", " GiB", "gb");
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 9999 }), unit, (count, text) => memoryIn(count + text) === count * 2 ** 30),
    options,
  );
  fc.assert(
    fc.property(fc.string(), (text) => memoryIn(text) >= 0),
    options,
  );
  const address = fc
    .tuple(fc.constantFrom("unix:", "UNIX://", "unix:/"), fc.string({ unit: "binary" }))
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(address, (typed) => {
      const url = baseUrl(typed);
      return url === undefined || (socketOf(url).startsWith("/") && baseUrl(url) === url);
    }),
    options,
  );
  expect(["unix:///run/a b.sock", "unix:a.sock", `unix:/${"a".repeat(107)}`].map(baseUrl)).toEqual([
    "unix:/run/a b.sock",
    undefined,
    undefined,
  ]);
});

describe("mounts", () => {
  const targets = async (mounts, workspace, purpose = "work") =>
    (await ownPathMounts(job, await labOf(JSON.stringify({ mounts })), workspace, purpose)).map(({ target }) => target);

  test("a folder is at its own path, at its real one, and where a relative link leads; once", async () => {
    const root = folderWith({ "v2/ip/a": "", "lib/a": "", "chip/a": "" });
    fs.symlinkSync("v2", join(root, "now"));
    const [now, chip] = [join(root, "now"), join(root, "chip")];
    expect(await targets([now, join(now, "ip")], chip)).toEqual([now, join(root, "v2"), "/now", "/v2"]);
    expect(await targets([join(root, "lib")], chip)).toEqual([join(root, "lib")]);
    expect(await targets([now], chip, "check")).toEqual([]);
  });

  test.each(["/", "/usr", "/opt", "/opt/sim/bin", "/etc", "/home", "/tmp", "/usr/local/bin", "/proc/1"])(
    "%s would cover the lab's own",
    (path) => expect(targets([path], "/work")).rejects.toThrow("would cover"),
  );

  test("one that is missing stops work, but not an audit on the builder", async () => {
    await expect(targets(["/absent/pdk"], "/work")).rejects.toThrow("does not exist");
    expect(await targets(["/absent/pdk"], "/work", "audit")).toEqual([]);
    expect(job.events).toMatchObject([{ text: expect.stringContaining("/absent/pdk") }]);
  });

  test("a new one, a turned link and a lifted limit each wait for approval", async () => {
    const [folder, outside] = [
      folderWith({ "lab.yaml": "mounts: [ip]\nlimits: { cpus: 2 }\n" }),
      folderWith({ "a/f": "", "b/f": "" }),
    ];
    fs.symlinkSync(join(outside, "a"), join(folder, "ip"));
    const open = () => openLab(join(folder, "lab.yaml"));
    const waiting = async () => (await findWaiting(job, await open(), folder)).changes;
    await mount(job, folder, await open());
    expect(await waiting()).toEqual([]);
    fs.rmSync(join(folder, "ip"));
    fs.symlinkSync(join(outside, "b"), join(folder, "ip"));
    fs.writeFileSync(join(folder, "lab.yaml"), `mounts: [ip, ${outside}]\nlimits: { cpus: 3 }\n`);
    expect(await waiting()).toEqual(
      [`${outside}/b, where a link`, `can read ${outside}.`, "no longer held to 2 CPUs"].map((text) =>
        expect.stringContaining(text),
      ),
    );
  });

  test("a policy bounds them by where they really are, and to reading", () => {
    const root = folderWith({ "ip/a": "", "ip2/a": "", "home/a": "" });
    fs.symlinkSync("../home", join(root, "ip/link"));
    const tries =
      (mounts, name, writable = false) =>
      () =>
        requireMountsIn([{ file: "p", mounts }], [{ source: join(root, name), writable }]);
    const ip = [join(root, "ip")];
    for (const allowed of [tries("ANY", "home", true), tries(ip, "ip/a")]) expect(allowed).not.toThrow();
    for (const refused of [
      tries("none", "ip"),
      tries([], "ip"),
      tries(ip, "ip2"),
      tries(ip, "ip/link"),
      tries(ip, "ip", true),
    ])
      expect(refused).toThrow("The site policy");
  });

  test("a source that has become a link is not mounted", async () => {
    const root = folderWith({ "real/a": "" });
    fs.symlinkSync("real", join(root, "link"));
    expect((await pinned({ source: join(root, "real") })).inode).toBe(String(fs.statSync(join(root, "real")).ino));
    await expect(pinned({ source: join(root, "link") })).rejects.toThrow("was replaced");
  });
});

test("a folder that a team can write counts as one that a lab has had", () => {
  const root = folderWith({ "team/chip/lab.yaml": "", "own/lab.yaml": "" });
  fs.chmodSync(join(root, "own"), 0o775);
  for (const name of ["team", "team/chip"]) fs.chmodSync(join(root, name), 0o2770);
  const exposure = new Exposure(job.home);
  expect(["team/chip", "own"].map((name) => exposure.of(join(root, name, "lab.yaml")))).toEqual([
    [join(root, "team")],
    [],
  ]);
});

test("a limit counts only if the kernel has it", async () => {
  const limits = { memory: 2 ** 30, cpus: 1.5 };
  expect(unenforcedIn("memory.max 1073741824\ncpu.max 150000\n", limits)).toEqual({});
  expect(unenforcedIn("memory.max max\ncpu.max max\n", limits)).toEqual(limits);
  expect(unenforcedIn("memory/memory.limit_in_bytes 9223372036854771712\ncpu/cpu.cfs_quota_us -1\n", limits)).toEqual(
    limits,
  );
  expect(unenforcedIn("memory.max 1073741824\n", limits)).toEqual({ cpus: 1.5 });
  const refusing = (why) => async (asked) => (asked ? Promise.reject(new Error(why)) : "started");
  expect(
    await orWithoutLimits(limits, refusing("runc: cannot set memory limit: could not join or create cgroup")),
  ).toBe("started");
  await expect(orWithoutLimits(limits, refusing("no such image"))).rejects.toThrow("no such image");
});

test("a workspace that the lab cannot enter is an error, and one that it cannot write a note", async () => {
  const report = (stdout) =>
    reportReach(
      job,
      { isRootless: true },
      { workspace: folderWith(), boxes: { workbench: { run: async () => ({ stdout, exitCode: 0 }) } } },
      [],
    );
  await expect(report("")).rejects.toMatchObject({ remedy: expect.stringContaining("drops your other groups") });
  await report("x\nw\n");
  await report("x\n");
  expect(job.events).toMatchObject([{ text: expect.stringContaining("cannot write") }]);
});

test("the files that airlab writes among the user's follow the umask, and its home is the user's alone", async () => {
  const cwd = folderWith();
  const prefix = ["sh", "-c", 'umask 007; exec "$@"', "sh"];
  await airlab(["init"], { cwd, prefix, env: { AIRLAB_HOME: job.home.root } });
  expect([join(cwd, "lab.yaml"), job.home.root].map((path) => fs.statSync(path).mode & 0o777)).toEqual([0o660, 0o700]);
});
