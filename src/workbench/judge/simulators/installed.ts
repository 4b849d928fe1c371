import type { SimulatorName } from "../../../shared/task/schema.ts";
import { isInstalled } from "../run/confined.ts";
import { icarus } from "./icarus.ts";
import { sukimasim } from "./sukimasim.ts";
import { verilator } from "./verilator/adapter.ts";

export const ALL_SIMULATORS = [verilator, icarus, sukimasim];

export const installedSimulators = (): SimulatorName[] =>
  ALL_SIMULATORS.filter(({ program }) => isInstalled(program)).map(({ name }) => name);
