import { defineConfig } from "vitest/config";

// Apart from `npm test`, which needs no model hub.
export default defineConfig({
  test: {
    include: ["test/real-model/*.test.ts"],
    globalSetup: ["test/support/global-setup.ts"],
    testTimeout: 30 * 60_000,
    reporters: ["verbose"],
  },
});
