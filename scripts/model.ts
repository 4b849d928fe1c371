import { Command } from "commander";
import { modelName } from "../src/host/provision/lab-file/model-name.ts";
import { type AddOptions, addModel } from "../src/host/provision/models/add.ts";
import { warningsFor } from "../src/host/provision/models/check/assess.ts";
import { checkModel } from "../src/host/provision/models/check/check.ts";
import { readProfile } from "../src/host/provision/models/check/profile.ts";
import { targetOf } from "../src/host/provision/models/check/target.ts";
import { type ListedModel, listModels, removeModel } from "../src/host/provision/models/inventory.ts";
import { totalBytes } from "../src/host/provision/models/manifest.ts";
import { formatBytes } from "../src/host/text/bytes.ts";
import { asAdministrator } from "../src/host/transfer/install/system.ts";
import { claimSocket, modelSite, serveModels } from "../src/host/work/serve/serve.ts";
import { Exit } from "../src/shared/error.ts";
import { shortHash } from "../src/shared/system/hash.ts";
import { action } from "./common/action.ts";
import { auditOutcome } from "./common/audit-outcome.ts";
import { invocation } from "./common/invocation.ts";
import { formatChecks, printableLines } from "./common/output.ts";

const model = new Command("model").description("add, list, check, serve and remove models");

model
  .command("add")
  .description("download or copy a model for the lab, and record it in the lock file")
  .argument("<source>", "an Ollama name (try qwen3-coder:30b), a Hugging Face OWNER/NAME[:Q4_K_M], or a path")
  .option("--name <name>", "the model's name in the lab; for an Ollama store, also which model to take")
  .option(
    "--template <format|file>",
    "a chat format, or a file with a Jinja or Ollama template, in place of the model's own",
  )
  .option("--quantize <type>", "shrink safetensors to q8_0, q4_K_M or q4_K_S")
  .action(
    action<AddOptions>(async ({ args: [source = ""], options, lab: open, ...call }) => {
      const job = await asAdministrator(call.job);
      const lab = await open();
      const added = await addModel(job, lab, source, options);
      const profile = readProfile(job.home.models, added.name);
      const { embeds } = await profile.catch(() => ({ embeds: false }));
      const warnings = await profile.then(
        async (read) => (embeds ? [] : warningsFor(read, await targetOf(lab.config))),
        ({ message: detail, remedy }) => [{ id: "header", title: "Header", ok: false, detail, remedy }],
      );
      const lines = [
        `Added ${added.name} (${formatBytes(totalBytes(added.blobs))}), and locked it in ${lab.modelsFile ?? lab.lockFile}.`,
        ...warnings.map(({ title, detail, remedy }) => `warning: ${title}: ${detail}\n         ${remedy}`),
        `Next:   ${invocation()} ${embeds ? "lookup --index" : `model check ${added.name}`}`,
      ];
      return { json: { ...added, warnings }, text: printableLines(lines.join("\n")) };
    }),
  );

model
  .command("list")
  .description("list the models that are stored on this machine or named in the lock file")
  .action(
    action(async ({ job, lab }) => {
      const models = await listModels(job.home, await lab());
      const none = `There is no model. Type \`${invocation()} model add qwen3-coder:30b\`.`;
      return { json: { models }, text: models.length > 0 ? table(models) : none };
    }),
  );

model
  .command("check")
  .description("run a model in the lab, and test its real context length, tool calls, memory use and speed")
  .argument("<name>", "the model, as `airlab model list` names it")
  .option("--memory <size>", "the memory of the machine where the model will run, including its GPUs, such as 64GB")
  .option("--quick", "trust the context length that Ollama reports, and send no long prompt")
  .action(
    action<{ memory?: string; quick?: boolean }>(async ({ job, args: [name = ""], options, site }) => {
      const report = await checkModel(job, await site(), modelName(name), options);
      const isKnownBad = report.checks.some(({ id, ok }) => !ok && id !== "runs");
      const exitCode = report.ok ? Exit.yes : isKnownBad ? Exit.no : Exit.couldNotRun;
      return { json: report, text: formatChecks(report.checks), exitCode };
    }),
  );

model
  .command("serve")
  .description("audit a lab, and let other users' labs share its Ollama through a socket, until Ctrl-C")
  .option("--socket <path>", "where to listen (default: lab.yaml's unix: server, else /run/airlab/model.sock)")
  .option("--out <dir>", "also write the audit's report to this folder")
  .action(
    action<{ socket?: string; out?: string }>(async ({ job, options, site: open }) => {
      const site = await open();
      const socket = await claimSocket(site, options.socket);
      const audited = await auditOutcome(job, modelSite(site), { out: options.out });
      if (audited.exitCode !== Exit.yes) return audited;
      job.progress({ type: "step", text: "The model lab's audit says air-gapped" });
      await serveModels(job, modelSite(site), socket);
      return { json: { state: "stopped" }, text: "The model lab has stopped." };
    }),
  );

model
  .command("remove")
  .description("delete a stored model, and take it out of the lock file")
  .argument("<name>", "the model, as `airlab model list` names it")
  .action(
    action(async ({ args: [typed = ""], lab, ...call }) => {
      const job = await asAdministrator(call.job);
      const name = modelName(typed);
      const freed = await removeModel(job, await lab(), name);
      return { json: { name, freed }, text: `Removed ${name}, which freed ${formatBytes(freed)}.` };
    }),
  );

function table(models: ListedModel[]): string {
  const width = Math.max(4, ...models.map(({ name }) => name.length));
  const row = (...cells: string[]) => cells.map((cell, i) => cell.padEnd([width, 12, 8, 8][i] ?? 0)).join("  ");
  const rows = models.map((m) => row(m.name, shortHash(m.digest), formatBytes(m.bytes), m.state, m.source ?? "-"));
  return printableLines([row("NAME", "DIGEST", "SIZE", "STATE", "SOURCE"), ...rows].join("\n"));
}

export default model;
