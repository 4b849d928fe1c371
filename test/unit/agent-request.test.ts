import { expect, test } from "vitest";
import { progress } from "../../src/workbench/agent/hooks/progress.ts";
import { jsonSchemaOf, suits } from "../../src/workbench/agent/hooks/tool-arguments.ts";

test("the short form of arguments becomes a JSON schema", () => {
  expect(jsonSchemaOf({ items: [{ name: "string" }], "limit?": "integer in lines" })).toEqual({
    type: "object",
    required: ["items"],
    properties: {
      items: { type: "array", items: { type: "object", required: ["name"], properties: { name: { type: "string" } } } },
      limit: { type: "integer", description: "in lines" },
    },
  });
});

const optional = { ast: { context: { isOptional: true } } };
test.each([
  [{ command: {}, timeout: optional, more: optional }, true],
  [{ command: {}, timeout: optional, description: {} }, false],
  [{ command: {}, timeout: {} }, false],
  [{ command: {} }, false],
  [undefined, false],
])("it is used only if OpenCode wants the same arguments: %j", (fields, isUsed) => {
  expect(suits({ command: "string", "timeout?": "integer" }, { fields })).toBe(isUsed);
});

test("waits and repairs are told from the first busy session until the last is idle", async () => {
  const told = [];
  const watch = async ({ onWait, onRepair }) => {
    onWait("reading");
    return async () => onRepair({ detail: "a comma" });
  };
  const { event } = progress(watch, (text) => told.push(text));
  const set = (sessionID, type) =>
    event({ event: { type: "session.status", properties: { sessionID, status: { type } } } });
  await set("a", "busy");
  await set("b", "busy");
  await set("b", "idle");
  expect(told).toEqual(["reading"]);
  await set("a", "idle");
  expect(told).toEqual(["reading", "Repaired: a comma"]);
});
