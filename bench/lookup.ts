import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "yaml";
import { asset } from "../src/host/assets.ts";
import { ensureLab, removeLabs } from "../src/host/lab/lasting.ts";
import { lookup } from "../src/host/work/lookup/lookup.ts";
import { filesUnder } from "../src/shared/task/paths.ts";
import { plainPdf } from "../src/workbench/workload/plain-pdf.ts";
import type { Benchmark, Figure } from "./figure.ts";

interface Question {
  ask: string;
  file: string;
  text: string;
}

const PAGES = 1300;
const LINES = 60;

const benchmark: Benchmark = async (job, built) => {
  const uvm = process.env.AIRLAB_TEST_UVM;
  if (!uvm) {
    job.progress({ type: "notice", text: "lookup is left out: set AIRLAB_TEST_UVM to Accellera's uvm-core." });
    return [];
  }
  const site = { ...built, lab: { ...built.lab, config: { ...built.lab.config, references: [uvm] } } };
  const workspace = await mkdtemp(join(tmpdir(), "airlab-bench-"));
  const { questions } = parse(await readFile(asset("bench/lookup/questions.yaml"), "utf8")) as {
    questions: Question[];
  };
  try {
    const { workbench } = (await ensureLab(job, site, workspace)).boxes;
    const { searched } = await lookup(job, site, "", { workspace });
    const found = { airlab: 0, rg: 0 };
    for (const { ask, file, text } of questions) {
      const isRight = (hit: { file: string; text: string }): boolean =>
        new RegExp(file, "i").test(hit.file) && new RegExp(text, "is").test(hit.text);
      if ((await lookup(job, site, ask, { workspace })).hits.some(isRight)) found.airlab++;
      else job.progress({ type: "notice", text: `Missed: ${ask}` });

      // No line has a whole question, so rg gets its longest word. Each match comes with a passage's worth of lines.
      const [word = ""] = ask.split(" ").sort((a, b) => b.length - a.length);
      const { stdout } = await workbench.run([
        "rg",
        "-iF",
        "-C8",
        "-H",
        "--sort=path",
        word,
        "/opt/manuals",
        "/opt/references",
      ]);
      const matches = stdout.split("\n--\n").slice(0, 5);
      if (
        matches.some((lines) =>
          isRight({
            file: /^\S+?\.\w+/.exec(lines.replace(/-[\d.]+-guide/, ""))?.[0] ?? "",
            text: lines.replace(/^\S+?\.[a-z]+[:-]/gm, ""),
          }),
        )
      )
        found.rg++;
    }
    const share = (count: number): number => (100 * count) / questions.length;
    const how = searched.embeddings ? `, with ${searched.embeddings}` : "";
    const figures: Figure[] = [
      {
        name: `\`lookup\` has the right passage in its first five${how}, beside \`rg\``,
        unit: "%",
        value: share(found.airlab),
        baseline: share(found.rg),
        target: "80 %",
        met: share(found.airlab) >= 80,
      },
    ];
    if (searched.embeddings) return figures;

    const sources = await Promise.all(filesUnder(join(uvm, "src")).map((file) => readFile(file, "utf8")));
    const lines = sources.flatMap((source) => source.split("\n")).filter((line) => /\w\w+ \w/.test(line));
    const pages = Array.from({ length: PAGES }, (_, page) =>
      Array.from({ length: LINES }, (_, line) => lines[(page * LINES + line) % lines.length] ?? ""),
    );
    await writeFile(join(workspace, "standard.pdf"), plainPdf(pages));
    const started = performance.now();
    await lookup(job, site, "", { workspace });
    const value = (performance.now() - started) / 1000;
    return [
      ...figures,
      { name: `Indexing a PDF of ${PAGES} pages`, unit: "s", value, target: "60 s", met: value < 60 },
    ];
  } finally {
    await removeLabs(job, site.engine, workspace);
    await rm(workspace, { recursive: true });
  }
};
export default benchmark;
