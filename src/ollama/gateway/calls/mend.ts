import type { Repair } from "../../../shared/model/activity.ts";
import type { ModelCall } from "../../../shared/model/reply.ts";
import { readArguments } from "./loose-json.ts";
import { fitArguments } from "./offer.ts";
import { findTextCalls, type ReplyContext } from "./text-calls.ts";

export interface Mended {
  text: string;
  calls: ModelCall[];
  repairs: Repair[];
  /** Why another try may do better. */
  flaw?: string;
}

/** A whole reply, with its calls as the tools on offer take them. `parsed` are those that the server found. */
export function mendReply(text: string, parsed: ModelCall[], context: ReplyContext): Mended {
  const mended: Mended = { text, calls: [], repairs: [] };
  const given = [...parsed];
  // Where the server found calls, one that is left in the text is most likely the same again.
  if (parsed.length === 0) {
    const { made, prose, isGarbled } = findTextCalls(text, context);
    if (made.length > 0) mended.text = prose.trimEnd();
    if (isGarbled) mended.flaw = "a call in the text could not be read";
    for (const { calls, family, wasMended } of made) {
      const names = calls.map(({ name }) => context.offer.find(name)?.name).join(", ");
      mended.repairs.push({ kind: "text-call", detail: `${names}: the call was written as ${family}` });
      if (wasMended) mended.repairs.push({ kind: "json", detail: `${names}: its JSON was mended` });
      given.push(...calls);
    }
  }
  mended.calls = given.map((call) => fitCall(call, context, mended));
  return mended;
}

/** A call that cannot be fitted stays as it is, and the agent tells the model what is wrong with it. */
function fitCall(call: ModelCall, { offer, isCut }: ReplyContext, mended: Mended): ModelCall {
  const tool = offer.find(call.name);
  if (!tool) return call;
  const { name } = tool;
  if (name !== call.name) mended.repairs.push({ kind: "tool-name", detail: `${call.name.slice(0, 80)} is ${name}` });
  const read = readArguments(call.arguments);
  if (!read || (isCut && read.wasMended)) {
    if (!isCut) mended.flaw = `the arguments of ${name} could not be read`;
    return { ...call, name };
  }
  if (read.wasMended) mended.repairs.push({ kind: "json", detail: `${name}: its JSON was mended` });
  return { ...call, name, arguments: fitArguments(tool, read.value, mended.repairs) };
}
