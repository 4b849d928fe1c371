import { expect, test } from "vitest";
import { judgeForAll } from "../support/judge.ts";
import { counter } from "../support/sim-cases.ts";

const { judge, shell } = judgeForAll();

test("the image's run-time objects are used, and the judge works without them", async () => {
  const objects = async (home, env) => {
    expect((await judge(counter(), { env: { XDG_CACHE_HOME: home, ...env } })).verdict).toBe("pass");
    return Number(await shell(`ls ${home}/airlab-sim/objects | wc -l`));
  };
  expect(await objects("/tmp/warm", {})).toBe(1);
  expect(await objects("/tmp/cold", { AIRLAB_SIM_CACHE: "/none" })).toBeGreaterThan(1);
});
