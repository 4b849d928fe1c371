import { resolve } from "node:path";
import { badInput } from "../error.ts";
import { printable } from "../text/printable.ts";
import type { TaskTrail } from "./naming.ts";

const VARIABLE = /\$(?:\{(\w+)\}|\((\w+)\)|([A-Za-z_]\w*))/g;
const MAX_LENGTH = 2 ** 16;

/** The text's place, for messages, and the files that chose it. */
export interface Origin {
  where: string;
  by: string[];
}

/** $NAME, ${NAME} and $(NAME): from the task's `env`, or else from the caller's. */
export class TaskVariables {
  /** The task's own, expanded. Each may use those above it. */
  readonly own: Record<string, string> = {};

  constructor(
    typed: Record<string, string>,
    private readonly folder: string,
    origin: Origin,
    private readonly trail?: TaskTrail,
  ) {
    for (const [name, value] of Object.entries(typed)) this.own[name] = this.inValue(value, origin);
  }

  has(name: string): boolean {
    return this.lookUp(name) !== undefined;
  }

  /** `base` is where the path starts if its first variable is itself a relative path. */
  inPath(typed: string, origin: Origin): { path: string; base?: string } {
    const [, first] = /^\$[{(]?(\w+)/.exec(typed) ?? [];
    const path = this.expand(typed, origin, (name) => this.required(name, origin));
    return { path, base: first && (Object.hasOwn(this.own, first) ? this.folder : resolve(".")) };
  }

  /** A bare name that is not set stays, since it may be Verilog's, as $clog2 is. */
  inValue(typed: string, origin: Origin): string {
    return this.expand(typed, origin, (name, whole) => {
      if (whole === `$${name}` && !this.has(name)) return whole;
      // Unlike a path, a value goes into the lab as it is.
      if (!Object.hasOwn(this.own, name)) this.trail?.named({ path: `$${name}`, by: origin.by, isVariable: true });
      return this.required(name, origin);
    });
  }

  private lookUp(name: string): string | undefined {
    return [this.own, process.env].find((values) => Object.hasOwn(values, name))?.[name];
  }

  private required(name: string, { where }: Origin): string {
    const value = this.lookUp(name);
    if (value !== undefined) return value;
    const remedy = `Set it in task.yaml, as in \`env: { ${name}: . }\`, or export it.`;
    throw badInput(printable(`${where} uses the variable ${name}, which is not set.`), remedy);
  }

  private expand(typed: string, { where }: Origin, read: (name: string, whole: string) => string): string {
    let length = typed.length;
    return typed.replace(VARIABLE, (whole, braced, bracketed, bare) => {
      const value = read(braced ?? bracketed ?? bare, whole);
      length += value.length;
      if (length <= MAX_LENGTH) return value;
      throw badInput(printable(`${where} has a variable that expands to over 64 kB.`), "Shorten it.");
    });
  }
}
