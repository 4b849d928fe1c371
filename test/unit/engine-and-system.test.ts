import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { explain } from "../../scripts/common/explain.ts";
import { homeAt } from "../../src/host/home.ts";
import { candidates, firstThatAnswers } from "../../src/host/lab/engine/find-engine.ts";
import { configurePrivate, privatePaths } from "../../src/host/lab/engine/private-config.ts";
import { exclusively } from "../../src/host/system/mutex.ts";
import { lacksAvx2 } from "../../src/host/system/processor.ts";
import { withScratch } from "../../src/host/system/scratch.ts";
import { airlab } from "../support/cli.ts";
import { folderWith, read } from "../support/folders.ts";
import { testJob } from "../support/home.ts";

const noPrivate = () => Promise.reject(new Error("no user namespaces"));
const namesFor = (env) => candidates(env, noPrivate).map(({ name }) => name.split(" (")[0]);

test("AIRLAB_ENGINE narrows the search, and auto begins with DOCKER_HOST", () => {
  expect(namesFor({ AIRLAB_ENGINE: "private", DOCKER_HOST: "/x" })).toEqual(["private Podman"]);
  expect(namesFor({ AIRLAB_ENGINE: "unix:///x" })).toEqual(["AIRLAB_ENGINE"]);
  expect(namesFor({ DOCKER_HOST: "/x" }).slice(0, 2)).toEqual(["DOCKER_HOST", "Docker"]);
  expect(() => namesFor({ AIRLAB_ENGINE: "dokcer" })).toThrow(/cannot be "dokcer"/);
});

test("when no engine works, each candidate's reason is given", async () => {
  const folder = folderWith();
  const choices = [join(folder, "none.sock"), "tcp://127.0.0.1:1", "private"];
  const places = choices.flatMap((AIRLAB_ENGINE) => candidates({ AIRLAB_ENGINE }, noPrivate));
  await expect(firstThatAnswers(testJob(folder), places)).rejects.toThrow(
    /no such socket\n.*only a Unix socket.*\n.*no user namespaces/,
  );
});

test("the user is told when the engine that they named is passed over", async () => {
  const job = testJob(folderWith());
  const [named] = candidates({ DOCKER_HOST: join(job.home.root, "none.sock") }, noPrivate);
  expect(await firstThatAnswers(job, [named, { name: "next", open: async () => "engine" }])).toBe("engine");
  expect(job.events).toMatchObject([{ text: expect.stringMatching(/DOCKER_HOST .* passed over/) }]);
});

test("work of one name never overlaps, even after its holder died", async () => {
  const job = testJob(folderWith());
  mkdirSync(job.home.locks);
  symlinkSync(`${process.pid}-of-an-earlier-boot`, join(job.home.locks, "x"));
  const order = [];
  const work = async () => order.push("in") && (await sleep(20, order)).push("out");
  await Promise.all([1, 2, 3].map(() => exclusively(job, "x", work)));
  expect(order.join()).toBe("in,out,in,out,in,out");
});

test("scratch folders go, after a failure and after a kill", async () => {
  const { home } = testJob(folderWith({ "tmp/1-gone.abc/half": "" }));
  await expect(withScratch(home, () => Promise.reject(new Error("x")))).rejects.toThrow("x");
  expect(readdirSync(home.tmp)).toEqual([]);
});

test("a full disk is named, whoever met it", () => {
  expect(explain(new Error("write /x: no space left on device")).remedy).toMatch(/Free some space/);
  expect(explain(new Error("other")).remedy).not.toMatch(/space/);
});

test.each([
  ["flags\t\t: fpu sse2 avx avx2 bmi2\n", false],
  ["flags\t\t: fpu sse2 avx\nvmx flags\t: avx2\n", true],
  ["Features\t: fp asimd\n", false],
])("a processor with %j lacks AVX2: %s", async (cpuinfo, lacks) => {
  expect(await lacksAvx2(`${folderWith({ cpuinfo })}/cpuinfo`)).toBe(lacks);
});

test("the private engine labels no container, since under SELinux none could run from the home", async () => {
  const paths = { ...privatePaths(homeAt(folderWith({ "engine/current/bin/runc": "" }))), run: folderWith() };
  const { CONTAINERS_CONF } = await configurePrivate(paths);
  expect(read(CONTAINERS_CONF).split("[network]")[0]).toMatch(/^label = false$/m);
});

test("programs run where there is sh and no bash", async () => {
  const [tools, home] = [folderWith(), folderWith({ "installed/versions/a/it's": "" }, "家 ")];
  for (const name of ["sh", "rm"]) symlinkSync(`/usr/bin/${name}`, join(tools, name));
  const env = { PATH: tools, AIRLAB_HOME: home, HOME: home, AIRLAB_ENGINE: "private" };
  expect((await airlab(["uninstall"], { env })).exitCode).toBe(0);
  expect(readdirSync(home).filter((name) => name.startsWith("installed"))).toEqual([]);
});
