import { join } from "node:path";
import { withThrowawayLab } from "../../src/host/lab/throwaway.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { addModel } from "../../src/host/provision/models/add.ts";
import { folderWith, labFolder } from "./folders.ts";
import { testJob } from "./home.ts";
import { testGguf } from "./models.ts";
import { testSite } from "./site.ts";

export const ggufFile = async (options) => join(folderWith({ "m.gguf": await testGguf(options) }), "m.gguf");

/** Lends `work` a lab with these models, and a function that posts to Ollama's address in it. */
export async function withModels(models, work) {
  const { job, site } = await testSite();
  const own = testJob(folderWith());
  const lab = await openLab(join(labFolder(), "lab.yaml"));
  for (const [name, { template, ...options }] of Object.entries(models))
    await addModel(own, lab, await ggufFile(options), { name, template });
  const workspace = folderWith();
  await withThrowawayLab(job, site, { models: own.home.models, workspace }, async ({ boxes }) => {
    const script = `
      const url = "http://127.0.0.1:11434";
      while (!(await fetch(url).catch(() => {}))) await new Promise((done) => setTimeout(done, 200));
      const replies = [];
      for (const body of JSON.parse(require("fs").readFileSync(0)))
        replies.push(await (await fetch(url + process.argv[1], { method: "POST", body: JSON.stringify(body) })).json());
      console.log(JSON.stringify(replies));`;
    const post = async (path, bodies) => {
      const command = ["node", "-e", `(async () => {${script}})()`, path];
      return JSON.parse((await boxes.workbench.run(command, { input: JSON.stringify(bodies) })).stdout);
    };
    await work({ post, workspace, workbench: boxes.workbench });
  });
}
