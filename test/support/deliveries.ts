import { asEvents } from "../../src/workbench/workload/scripted-model.ts";
import { REPAIR, REPAIRED } from "./counter-task.ts";

const call = (tool, input) => ({ calls: [{ tool, input }] });
const { filePath, oldString, newString } = REPAIR;
const parameters = Object.entries(REPAIR).map(([name, value]) => `<parameter=${name}>\n${value}\n</parameter>\n`);
const error = `data: ${JSON.stringify({ error: { message: "XML syntax error on line 3: unexpected EOF" } })}\n\n`;

/** The ways in which models deliver the counter's fix: the replies in turn, and the kind of repair that each needs. */
export const DELIVERIES = {
  perfect: [[call("edit", REPAIR)]],
  xml: [[{ text: `I will fix it.\n<function=edit>\n${parameters.join("")}</function>\n</tool_call>` }], "text-call"],
  json: [[{ text: `\`\`\`json\n${JSON.stringify({ name: "edit", arguments: REPAIR })}\n\`\`\`` }], "text-call"],
  file: [[{ text: `Here is the fix:\n\`\`\`systemverilog\n${REPAIRED}\`\`\`` }], "code-in-reply"],
  names: [[call("Edit", { file_path: filePath, old_string: oldString, new_string: newString })], "tool-name"],
  comma: [[asEvents(call("edit", REPAIR)).replace('\\"}"', '\\",}"')], "json"],
  error: [[error, call("edit", REPAIR)], "retry"],
};
