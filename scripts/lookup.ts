import { Command } from "commander";
import { lookup } from "../src/host/work/lookup/lookup.ts";
import { badInput, Exit } from "../src/shared/error.ts";
import { formatLookup, MAX_HITS } from "../src/shared/lookup/wire.ts";
import { count } from "../src/shared/text/count.ts";
import { action } from "./common/action.ts";
import { repeated } from "./common/repeated.ts";

export default new Command("lookup")
  .description("search the simulators' manuals, the references and the project's documents")
  .argument("[words...]", "the words to search for; put -- before a word that starts with a dash")
  .option("--in <path>", "search only this file or folder, including source files; may be repeated", repeated)
  .option("--limit <n>", "how many passages to show", "5")
  .option(
    "--index",
    "do not search: index the documents that have changed, with embeddings, and list any that cannot be read",
  )
  .action(
    action<{ in?: string[]; limit: string; index?: boolean }>(async ({ job, args, options, site }) => {
      const words = args.join(" ").trim();
      if (!words === !options.index)
        throw badInput("Give some words, or --index.", "Such as: airlab lookup WIDTHTRUNC");
      const more = {
        workspace: options.workspace,
        within: options.in,
        limit: count("--limit", options.limit, MAX_HITS),
      };
      const result = await lookup(job, await site({ libraries: [] }), words, more);
      const exitCode = options.index || result.hits.length > 0 ? Exit.yes : Exit.no;
      return { json: result, text: formatLookup(result, options.index), exitCode };
    }),
  );
