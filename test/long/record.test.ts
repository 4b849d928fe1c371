import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { $ } from "zx";
import { asset } from "../../src/host/assets.ts";
import { isHeld } from "../../src/host/system/mutex.ts";
import { airlab, sh, until } from "../support/cli.ts";
import { folderWith, labFolder, read } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { counter } from "../support/sim-cases.ts";

test("an attempt reaches syslog while no command runs, and the forwarder ends with the lab", async () => {
  const socket = join(folderWith(), "log");
  const receive =
    'use IO::Socket::UNIX; alarm 120; $in = IO::Socket::UNIX->new(Type => SOCK_DGRAM, Local => $ARGV[0]); $in->recv($text, 99999) until $text =~ /"attempt"/; print $text';
  const received = $`perl -e ${receive} ${socket}`.text();
  await until(() => existsSync(socket));
  await sh("(sleep 5; getent hosts later.invalid) > /dev/null 2>&1 &", {
    cwd: folderWith(),
    env: { AIRLAB_SYSLOG: socket },
  });
  expect(await received).toContain('"host":"later.invalid"');
  await airlab(["down"]);
  await until(async () => !(await isHeld(testJob().home, "forward")));
});

// A launcher that asks for a system call that does not exist stands in for a kernel without Landlock.
test("with no Landlock, a testbench that spoils its cache spoils no other's", async () => {
  const source = read(asset("images/workbench/sim/confine.c")).replace("CREATE_RULESET = 444", "CREATE_RULESET = 9999");
  const built = folderWith({ "confine.c": source });
  expect((await sh("cc confine.c -o confine", { cwd: built })).exitCode).toBe(0);
  await airlab(["down"]);
  const confine = join(folderWith(), "confine");
  cpSync(join(built, "confine"), confine);
  const cwd = labFolder({ "compose.yaml": (text) => `${text}      - ${confine}:/opt/airlab-sim/confine:ro\n` });
  const check = (files) => airlab(["check", "--json", "--simulator", "verilator", folderWith(files)], { cwd });
  const first = await check(counter());
  expect([first.json.verdict, first.stderr]).toEqual(["pass", expect.stringContaining("no Landlock")]);
  const spoil = "for f in /home/lab/.cache/airlab-sim/objects/*.o; do echo spoilt | tee $f; done";
  expect((await check(counter({ check: `void'($system("${spoil}"));` }))).json.runs[0].output).toContain("spoilt");
  expect((await check(counter())).json.verdict).toBe("pass");
  const { json } = await airlab(["regress", "--json", folderWith(counter()), folderWith(counter({ bug: true }))], {
    cwd,
  });
  expect([json.runs.map(({ verdict }) => verdict), json.nodes[0].labs]).toEqual([["pass", "fail"], 3]);
});
