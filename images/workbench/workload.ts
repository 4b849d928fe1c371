// The audit's workload. It takes a plan as JSON, and prints one line of JSON for each step.
import { perform } from "../../src/workbench/workload/perform.ts";

await perform(JSON.parse(process.argv[2] ?? ""), process.cwd(), Boolean(process.env.AIRLAB_WITHOUT), (report) =>
  console.log(JSON.stringify(report)),
);
// A step that ran out of time may have left a connection open.
process.stdout.write("", () => process.exit());
