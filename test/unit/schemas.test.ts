import { readdirSync, readFileSync } from "node:fs";
import Ajv from "ajv";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { jsonSchemaOf } from "../../scripts/dev/json-schema.ts";
import { policySchema } from "../../src/host/lab/site-policy/schema.ts";
import { labSchema } from "../../src/host/provision/lab-file/lab-schema.ts";
import { taskSchema } from "../../src/shared/task/schema.ts";
import { parseYaml } from "../../src/shared/text/yaml-file.ts";

const read = (file) => readFileSync(file, "utf8");
const TASK = "top: tb\ntestbench: tb.sv\n";

describe.each([
  {
    name: "lab",
    schema: labSchema,
    manual: "lab-file",
    good: [
      read("lab.yaml"),
      read("lab.yaml").replace(/^# (?=\w+:| {2})/gm, ""),
      "platform: linux-aarch64\navx2: false\nclients: site/clients:1\npackages:\n",
      "tools:\n  t: { from: t.zip, smoke: t -V, commands: bin/t, env: { A: 1 } }\nlsp:\n  s: { command: s --stdio }\n",
    ],
    bad: [
      "contxt: 4096",
      "context: 12",
      "device: amd",
      "platform: win-64",
      "permissions: { bash: ask }",
      "packages: { npm: [../x] }",
    ],
  },
  {
    name: "policy",
    schema: policySchema,
    manual: "site-policy",
    good: [
      "format: 1",
      "servers: none\nlabs: installed\nsignatures: required\nsyslog: true\n",
      "servers: [http://127.0.0.1:11434]",
    ],
    bad: ["server: none", "servers: some", "labs: none", "keys: [abc]", "syslog: 3"],
  },
  {
    name: "task",
    schema: taskSchema,
    manual: "tasks",
    good: [
      ...readdirSync("examples", { recursive: true }).flatMap((name) =>
        name.endsWith("task.yaml") ? read(`examples/${name}`) : [],
      ),
      `${TASK}seeds: 7\nsimulators: icarus\nmutation: 0.5\nwarnings: fail\nformat: 1\n`,
    ],
    bad: [
      "top: tb",
      "testbench: tb.sv",
      `${TASK}desing: a.sv`,
      `${TASK}timeout: 0`,
      `${TASK}simulators: [vcs]`,
      `${TASK}finish: tb.sv`,
    ],
  },
])("the JSON Schema of $name", ({ name, schema, manual, good, bad }) => {
  const text = jsonSchemaOf(schema, `airlab's ${name}.yaml`, read(`docs/${manual}.md`));
  const validate = new Ajv({ strict: false }).compile(JSON.parse(text));
  const complaints = (yaml) => (validate(parse(yaml)) ? [] : validate.errors);

  test("is up to date (`npm run schemas` writes it), and describes every key", async () => {
    await expect(text).toMatchFileSnapshot(`../../schemas/${name}.schema.json`);
    const keys = Object.entries(JSON.parse(text).properties);
    expect(keys.filter(([, key]) => !key.description && !key.properties).map(([key]) => key)).toEqual([]);
  });

  test.each(good)("accepts what airlab accepts: %#", (yaml) => {
    parseYaml(yaml, schema, name);
    expect(complaints(yaml)).toEqual([]);
  });

  test.each(bad)("refuses what airlab refuses: %j", (yaml) => {
    expect(() => parseYaml(yaml, schema, name)).toThrow();
    expect(complaints(yaml)).not.toEqual([]);
  });
});
