import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { $ } from "zx";
import { isHeld } from "../../src/host/system/mutex.ts";
import { airlab, sh, until } from "../support/cli.ts";
import { folderWith, labFolder } from "../support/folders.ts";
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

// A setpriv that fails stands in for a kernel without Landlock.
test("with no Landlock, a testbench that spoils its cache spoils no other's", async () => {
  const setpriv = join(folderWith({ setpriv: "#!/bin/sh\nexit 1\n" }), "setpriv");
  chmodSync(setpriv, 0o755);
  const cwd = labFolder({ "compose.yaml": (text) => `${text}      - ${setpriv}:/usr/local/bin/setpriv:ro\n` });
  const check = (files) => airlab(["check", "--json", "--simulator", "verilator", folderWith(files)], { cwd });
  const first = await check(counter());
  expect([first.json.verdict, first.stderr]).toEqual(["pass", expect.stringContaining("no Landlock")]);
  const spoil = "for f in /home/lab/.cache/airlab-sim/objects/*.o; do echo spoilt | tee $f; done";
  expect((await check(counter({ check: `void'($system("${spoil}"));` }))).json.runs[0].output).toContain("spoilt");
  expect((await check(counter())).json.verdict).toBe("pass");
});
