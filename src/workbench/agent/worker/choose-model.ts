import { AirlabError, badInput } from "../../../shared/error.ts";
import { suggest } from "../../../shared/text/suggest.ts";

/** The served model that a typed name means, or the only one. An outside server may serve more than it lists. */
export function chooseModel(typed: string | undefined, served: string[], isOutside: boolean): string {
  const wanted = typed?.trim() ?? "";
  const names = [wanted.toLowerCase(), `${wanted.toLowerCase()}:latest`];
  const found = served.find((name) => name === wanted) ?? served.find((name) => names.includes(name.toLowerCase()));
  if (wanted && (found || isOutside)) return found ?? wanted;
  const [only] = served;
  if (!only && isOutside)
    throw new AirlabError("The model server lists no model.", "Check that it is up, or name a model with --model.");
  if (!only) throw badInput("The lab has no model.", "Type `airlab model add qwen3-coder:30b`, or give --endpoint.");
  if (wanted) throw badInput(`The lab has no model named "${wanted}".`, suggest(wanted, served));
  if (served.length === 1) return only;
  throw badInput(`There are ${served.length} models.`, `Choose with --model: ${served.slice(0, 20).join(", ")}.`);
}
