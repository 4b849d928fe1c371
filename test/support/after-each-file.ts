import { afterAll } from "vitest";
import { airlab } from "./cli.ts";

// Test files share one home, and each expects to find its lab down.
afterAll(() => airlab(["down"]));
