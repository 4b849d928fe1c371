import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { afterEach, describe, expect, test } from "vitest";
import { $ } from "zx";
import { removeLabs } from "../../src/host/lab/lasting.ts";
import { findLabs } from "../../src/host/lab/projects.ts";
import { readNamespace, sendCanaries } from "../../src/host/lab/traffic/client.ts";
import { airlab } from "../support/cli.ts";
import { NOT_ROOT } from "../support/docker.ts";
import { folderWith } from "../support/folders.ts";
import { filesOf, PLACEHOLDERS } from "../support/placeholders.ts";
import { testSite } from "../support/site.ts";

const { job, site } = await testSite();
afterEach(() => removeLabs(job, site.engine));

/** A lab that is up, with a veth pair in its namespace. Both ends stay inside it. */
async function labWithPair(name, peer) {
  await airlab(["up"], { cwd: folderWith() });
  const [{ containers, boxes }] = await findLabs(job, site.engine);
  const pids = await Promise.all(Object.values(containers).map(async (each) => (await each.inspect()).State.Pid));
  await $`nsenter --net --target ${pids[0]} ip link add ${name} type veth peer name ${peer}`;
  return { boxes, pids };
}

const loopbackOnly = async () =>
  (await airlab(["status", "--json"])).json.sealed.find(({ id }) => id === "loopback-only");

describe.skipIf(NOT_ROOT)("tunnel placeholders (needs root)", () => {
  // No test may load a tunnel driver, so the containers are shown what /sys says of real ones.
  test("the seal, the sentinel and the canaries go by what an interface is, not by its name", async () => {
    const { boxes, pids } = await labWithPair("tunl0", "gretap0");
    const detail = expect.stringMatching(/(?=.*sentinel has the interface tunl0)(?=.*interface gretap0)/);
    expect(await loopbackOnly()).toMatchObject({ ok: false, detail });
    expect((await readNamespace(boxes.sentinel)).interfaces.sort()).toEqual(["gretap0", "lo", "tunl0"]);
    expect(await sendCanaries(boxes.workbench, "before")).toMatchObject({
      sent: [],
      error: expect.stringContaining("tunl0"),
    });

    const show = (links) => {
      for (const [path, text] of pids.flatMap((pid) =>
        Object.entries(filesOf(links, `/proc/${pid}/root/sys/class/net/`)),
      )) {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, text);
      }
    };
    for (const pid of pids) await $`mount --namespace ${pid} --types tmpfs none /sys/class/net`;
    show(PLACEHOLDERS);
    expect(await loopbackOnly()).toMatchObject({ ok: true, detail: expect.stringMatching(/placeholders .*tunl0/) });
    expect((await readNamespace(boxes.sentinel)).interfaces).toEqual(["lo"]);
    expect((await sendCanaries(boxes.workbench, "before")).sent).not.toEqual([]);

    show({ tunl0: { flags: "0x81" } });
    expect(await loopbackOnly()).toMatchObject({ ok: false, detail: expect.not.stringContaining("gretap0") });
    expect((await readNamespace(boxes.sentinel)).interfaces).toEqual(["lo", "tunl0"]);
  });

  test("a backslash in its name does not hide an interface", async () => {
    await labWithPair("\\c0", "\\c1");
    expect(await loopbackOnly()).toMatchObject({ ok: false, detail: expect.stringContaining("interface \\c0") });
  });
});
