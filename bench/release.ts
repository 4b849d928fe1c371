import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { $ } from "zx";
import { asset } from "../src/host/assets.ts";
import { ensureLab } from "../src/host/lab/lasting.ts";
import { withScratch } from "../src/host/system/scratch.ts";
import { type Benchmark, beside, medians, processorSeconds, seconds } from "./figure.ts";

const RELEASE = "3c9e2ad";
const RUNS = 15;
const AUDITS = 3;
/** With that variable, each start of Node would first read a file of certificates, which only fetching needs. */
const offline = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

/** This airlab beside the first release, which it builds from this repository's history. It ends with `down`. */
const benchmark: Benchmark = (job, site) =>
  withScratch(job.home, async (folder) => {
    const [checkout, home, cwd] = [join(folder, "checkout"), join(folder, "home"), join(folder, "task")];
    for (const each of [checkout, home]) await mkdir(each);
    await $({ cwd: asset() })`git archive ${RELEASE} | tar -x -C ${checkout} && cp -al ${job.home.store} ${home}`;
    await $({ cwd: checkout, quiet: true })`node scripts/dev/ready.js`;
    await cp(asset("examples/counter"), cwd, { recursive: true });
    const design = join(cwd, "counter.sv");
    await writeFile(design, (await readFile(design, "utf8")).replace("endmodule", "initial $display()\nendmodule"));

    const commandOf =
      (root: string, AIRLAB_HOME: string) =>
      (args: string[], exitCode = 0) =>
      async (): Promise<number> => {
        const env = { ...(args[0] === "fetch" ? process.env : offline), AIRLAB_HOME };
        const run = $({ cwd, env, quiet: true, nothrow: true, stdio: ["ignore", "pipe", "pipe"] });
        return seconds(async () => {
          const result = await run`exec node ${join(root, "bin/airlab.js")} ${args}`;
          if (result.exitCode !== exitCode) throw new Error(`airlab ${args.join(" ")}: ${result.stdall}`);
        });
      };
    const [now, then] = [commandOf(asset(), job.home.root), commandOf(checkout, home)];
    try {
      for (const step of ["fetch", "build"]) await then([step])();
      let busy = 0;
      const audit = async (): Promise<number> => {
        let taken = 0;
        busy = await processorSeconds(async () => (taken = await now(["audit"])()));
        return taken;
      };
      const [audited, shared, auditedThen] = await medians(
        AUDITS,
        audit,
        async () => busy / availableParallelism(),
        then(["audit"]),
      );

      for (const each of [now, then]) await each(["up", "--workspace", cwd])();
      const { workbench } = (await ensureLab(job, site, cwd)).boxes;
      /** The least that any such command must do: start Node, and have the engine run something in the lab. */
      const bare = (command: string[]) => () =>
        seconds(() => $({ env: offline })`exec node -e 0`.then(() => workbench.run(command)));
      const [exec, check] = [["exec", "--", "true"], ["check"]];
      for (const each of [now, then]) await medians(1, each(exec), each(check, 1));
      const [ran, ranThen, ranBare] = await medians(RUNS, now(exec), then(exec), bare(["true"]));
      const [checked, checkedThen, checkedBare] = await medians(
        RUNS,
        now(check, 1),
        then(check, 1),
        bare(["node", "-e", "0"]),
      );
      return [
        beside(`The full audit, beside ${RELEASE}`, audited, auditedThen, 1 / 2),
        beside("Limit: its processor time, shared out over all cores", shared, auditedThen),
        beside(`\`exec -- true\` with the lab up, beside ${RELEASE}`, ran, ranThen, 1 / 3),
        beside("Limit: starting Node, and the engine's own exec", ranBare, ranThen),
        beside(`\`check\` of a syntax error, beside ${RELEASE}`, checked, checkedThen, 1 / 3),
        beside("Limit: the same, and starting Node in the lab", checkedBare, checkedThen),
      ];
    } finally {
      for (const each of [now, then]) await each(["down"])();
    }
  });

export default benchmark;
