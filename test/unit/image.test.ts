import { linkSync, mkdirSync, readFileSync, readlinkSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { create } from "tar";
import { describe, expect, test } from "vitest";
import { $ } from "zx";
import { inlineFile } from "../../src/host/provision/images/context.ts";
import { indexTar, normalizedLayer } from "../../src/host/provision/images/normalize.ts";
import { recipeOf } from "../../src/host/provision/images/recipe.ts";
import { planStages } from "../../src/host/provision/images/stages.ts";
import { tarStream } from "../../src/host/system/tar-stream.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { folderWith } from "../support/folders.ts";

describe("stages", () => {
  const dockerfile = `# a comment
FROM scratch AS a-files
COPY big /build
RUN one \\
 && two
FROM scratch AS tools
COPY --from=a-files /out/ /
ENV A=1 B=2
FROM tools AS app
COPY top/ /
ENV A=3
CMD ["run"]
`;
  const plan = (big, top, text = dockerfile) =>
    planStages(text, [inlineFile("big/x", big), inlineFile("top/etc/y", top)]);
  const changed = (other) =>
    [...plan("1", "1").values()].filter(({ name, key }) => other.get(name).key !== key).map(({ name }) => name);

  test("a change reaches only the stages that use it, and those above", () => {
    expect(changed(plan("1", "2"))).toEqual(["app"]);
    expect(changed(plan("2", "1"))).toEqual(["a-files", "tools", "app"]);
    expect(changed(plan("1", "1", dockerfile.replace("a comment", "another").replaceAll("\n", "\r\n")))).toEqual([]);
  });

  test("an image has a layer for each COPY, and the settings of its chain", () => {
    const { layers, config } = recipeOf(plan("1", "1").get("app"));
    expect(layers).toMatchObject([{ source: "/out", target: "/" }, { files: [{ path: "etc/y" }] }]);
    expect(config).toEqual({ Env: ["B=2", "A=3"], Cmd: ["run"] });
  });

  test("a pull, a missing file, and an instruction that would be lost are refused", () => {
    expect(() => plan("1", "1", "FROM debian:13 AS a\n")).toThrow(/no image is ever pulled/);
    expect(() => plan("1", "1", "FROM scratch AS a\nCOPY gone /\n")).toThrow(/not in the context/);
    expect(() => recipeOf(plan("1", "1", `${dockerfile}RUN touch /x\n`).get("app"))).toThrow(/RUN touch/);
  });
});

describe("layers", () => {
  const long = `${"深".repeat(60)}/${"n".repeat(120)}`;
  const files = { "out/b/same": "same", "out/empty": "", [`out/${long}`]: "long" };
  const layerOf = (folder, paths, options) => {
    const archive = create({ cwd: folder, sync: true, ...options }, paths).read();
    return buffer(normalizedLayer([archive], "/", join(folder, "spool")));
  };

  test("order, times and hard links make no difference, and tar gets the tree back", async () => {
    const [one, two] = [folderWith({ ...files, "out/a": "same" }), folderWith(files)];
    linkSync(join(two, "out/b/same"), join(two, "out/a"));
    utimesSync(join(two, "out/empty"), 5, 5);
    for (const folder of [one, two]) symlinkSync(long, join(folder, "out/link"));
    const layer = await layerOf(one, ["out"]);
    expect(hashOf(await layerOf(two, ["out/link", "out/empty", "out/b", `out/${long.split("/")[0]}`, "out/a"]))).toBe(
      hashOf(layer),
    );

    mkdirSync(join(one, "back"));
    await $({ input: layer })`tar x -C ${join(one, "back")}`;
    expect(readlinkSync(join(one, "back/link"))).toBe(long);
    expect(readFileSync(join(one, "back/link"), "utf8")).toBe("long");
    expect(statSync(join(one, "back/a")).nlink).toBe(2);
  });

  test("an archive that was cut short makes no layer", async () => {
    const folder = folderWith({ "out/a": "x".repeat(5000) });
    const archive = create({ cwd: folder, sync: true }, ["out"]).read();
    await expect(buffer(normalizedLayer([archive.subarray(0, 3000)], "/", join(folder, "spool")))).rejects.toThrow();
  });

  test("what is written is read back", () =>
    fc.assert(
      fc.asyncProperty(
        fc.dictionary(fc.stringMatching(/^[a-zあ ]{1,150}$/), fc.string({ maxLength: 1200 }), { minKeys: 1 }),
        async (contents) => {
          const entries = await indexTar(
            tarStream(Object.entries(contents).map(([path, text]) => inlineFile(path, text))),
          );
          const hashes = Object.entries(contents).map(([path, text]) => [path, hashOf(text).slice(7)]);
          expect([...entries.values()].map(({ path, hash }) => [path, hash])).toEqual(hashes);
        },
      ),
      { seed: 1, numRuns: 50 },
    ));
});
