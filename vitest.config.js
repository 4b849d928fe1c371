import { defineConfig } from "vitest/config";

const minutes = (count) => count * 60_000;

export default defineConfig({
  test: {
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
      {
        test: {
          name: "lab",
          include: ["test/lab/**/*.test.ts"],
          globalSetup: ["test/support/global-setup.ts"],
          setupFiles: ["test/support/after-each-file.ts"],
          testTimeout: minutes(10),
          hookTimeout: minutes(15),
          fileParallelism: false,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
