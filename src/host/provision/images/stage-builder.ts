import pLimit from "p-limit";
import type { Job } from "../../job.ts";
import { type Engine, ifFound } from "../../lab/engine/engine.ts";
import type { Platform } from "../packages/platform.ts";
import { buildStage } from "./build-stage.ts";
import type { Stage } from "./stages.ts";

/** Builds stages when they are asked for: each once, after its parents, and two at a time. */
export class StageBuilder {
  private readonly limit = pLimit(2);
  private readonly requests = new Map<Stage, Promise<void>>();
  private readonly built: Stage[] = [];
  /** The ids of images whose tags went to a stage that was built again. */
  private readonly replaced: string[] = [];

  constructor(
    private readonly job: Job,
    private readonly engine: Engine,
    private readonly platform: Platform,
    private readonly useCache: boolean,
    /** Gives the engine a stage that is not built from its parents, or returns undefined. */
    private readonly supply: (stage: Stage) => Promise<void> | undefined,
  ) {}

  ensure(stage: Stage): Promise<void> {
    const request = this.requests.get(stage) ?? this.build(stage);
    this.requests.set(stage, request);
    return request;
  }

  /** Keeps the two newest earlier builds of each stage that was built, for labs that share the engine. */
  async dropOldStages(): Promise<void> {
    if (this.built.length === 0) return;
    const { docker } = this.engine;
    const images = (await docker.listImages()).sort((a, b) => b.Created - a.Created);
    const tags = images.flatMap(({ RepoTags }) => RepoTags ?? []);
    const tagged = images.filter(({ RepoTags }) => RepoTags?.some((tag) => !tag.startsWith("<"))).map(({ Id }) => Id);
    // One that is still in use stays.
    const remove = (name: string) =>
      docker
        .getImage(name)
        .remove()
        .catch(() => {});
    for (const id of this.replaced.toReversed()) if (!tagged.includes(id)) await remove(id);
    const withoutKey = (tag: string) => tag.replace(/-[0-9a-f]{12}$/, "");
    for (const stage of this.built.toReversed()) {
      const older = tags.filter((tag) => tag !== stage.tag && withoutKey(tag) === withoutKey(stage.tag));
      for (const tag of older.slice(2)) await remove(tag);
    }
  }

  private async build(stage: Stage): Promise<void> {
    const earlier = await ifFound(this.engine.docker.getImage(stage.tag).inspect());
    if (earlier && this.useCache) return;
    await (this.supply(stage) ?? this.run(stage));
    this.built.push(stage);
    if (earlier) this.replaced.push(earlier.Id);
  }

  private async run(stage: Stage): Promise<void> {
    await Promise.all(stage.parents.map((parent) => this.ensure(parent)));
    await this.limit(() => {
      this.job.signal.throwIfAborted();
      this.job.progress({ type: "step", text: `Building ${stage.name}` });
      return buildStage(this.engine, stage, this.platform, this.job.signal);
    });
  }
}
