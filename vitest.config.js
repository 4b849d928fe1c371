import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

const minutes = (count) => count * 60_000;

/** A run that began with the short files would end with one long file and idle cores. */
const SLOWEST = [
  "tour",
  "shared-server",
  "offline-workstation",
  "policy-rules",
  "upgrade",
  "docker",
  "verdicts",
  "solve",
  "check",
];
class SlowestFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => SLOWEST.toReversed().findIndex((name) => moduleId.endsWith(`/${name}.test.ts`));
    return (await super.sort(files)).toSorted((a, b) => rank(b) - rank(a));
  }
}

/** A folder of tests on the real engine. Its files run side by side, and then those named *.alone.test.ts in turn. */
function onEngine(name, order, testTimeout) {
  const common = {
    globalSetup: ["test/support/global-setup.ts"],
    setupFiles: ["test/support/each-file.ts"],
    testTimeout,
    hookTimeout: minutes(15),
  };
  const alone = `test/${name}/*.alone.test.ts`;
  return [
    // A lab spends much of its time waiting, so there are more workers than cores.
    { name, include: [`test/${name}/*.test.ts`], exclude: [alone], maxWorkers: 3, sequence: { groupOrder: order } },
    {
      name: `${name}-alone`,
      include: [alone],
      env: { AIRLAB_TEST_ALONE: "1" },
      maxWorkers: 1,
      sequence: { groupOrder: order + 1 },
    },
  ].map((project) => ({ test: { ...common, ...project } }));
}

export default defineConfig({
  test: {
    sequence: { sequencer: SlowestFirst },
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/unit/**/*.test.ts"],
          testTimeout: minutes(1),
          // Loading the modules anew for each file would take as long as the tests do.
          isolate: false,
          unstubEnvs: true,
          maxWorkers: "100%",
        },
      },
      ...onEngine("lab", 1, minutes(10)),
      ...onEngine("long", 3, minutes(30)),
    ],
  },
});
