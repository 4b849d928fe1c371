import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { listFiles } from "../../../shared/system/files.ts";
import { hashOf } from "../../../shared/system/hash.ts";
import { asset } from "../../assets.ts";
import type { Home } from "../../home.ts";
import type { ContextFile } from "../../system/tar-stream.ts";
import type { LabConfig } from "../lab-file/lab-schema.ts";
import { type Lock, packagesOf, setsOf } from "../lock/lock-file.ts";
import type { SetName } from "../lock/requests.ts";
import { OLLAMA_CPU, OPTIONAL_SETS } from "../lock/requests.ts";
import type { Package } from "../packages/client.ts";
import { checkedPath } from "../packages/store.ts";
import { supplyFiles } from "../supplies/context.ts";
import { debData } from "./deb.ts";
import { IMAGE_NAMES, type ImageName } from "./names.ts";

/** The pages that `airlab lookup` has, so that a verdict or a code finds its explanation. */
const MANUAL = ["diagnostics.md", "verdicts.md", "tasks.md"];

/** Everything that the Dockerfile may copy; its first lines describe the layout. It reads nothing from the store yet. */
export async function buildContext(home: Home, config: LabConfig, lock: Lock): Promise<ContextFile[]> {
  const busybox = packagesOf(lock, "debian/builder").filter((pkg) => pkg.name === "busybox-static");
  const tops = await Promise.all(IMAGE_NAMES.map((image) => topLayer(image, config)));
  return [
    ...[...new Set([...setsOf(lock), ...OPTIONAL_SETS])].flatMap((set) =>
      packageFiles(home, set, packagesOf(lock, set)),
    ),
    ...busybox.map((pkg) => ({
      path: "seed.tar.xz",
      hash: pkg.hash,
      content: async () => debData(await readFile(await checkedPath(home, pkg))),
    })),
    ...supplyFiles(home, config, lock.supplies),
    ...(await shipped("images", "images")),
    ...tops.flat(),
  ];
}

export function inlineFile(path: string, content: string | Buffer, executable = false): ContextFile {
  return { path, hash: hashOf(content), executable, content: async () => Buffer.from(content) };
}

async function topLayer(image: ImageName, { context, permissions, lsp }: LabConfig): Promise<ContextFile[]> {
  const root = `top/${image}`;
  const own = [
    inlineFile(`${root}/etc/airlab/container`, `${image}\n`),
    ...(await shipped(`images/${image}/bin`, `${root}/opt/airlab/bin`, true)),
    ...(await shipped(`images/${image}/share`, `${root}/opt/airlab/share`)),
    ...(await shipped(`dist/images/${image}`, `programs/${image}/opt/airlab`)),
  ];
  if (image === "sentinel") return own;
  const manualPage = async (name: string): Promise<ContextFile> =>
    inlineFile(`${root}/opt/airlab/share/manual/${name}`, await readFile(asset("docs", name)));
  return [
    ...own,
    inlineFile(`${root}/etc/airlab/lab.json`, JSON.stringify({ format: 1, context, permissions, lsp })),
    ...(await shipped("policy", `${root}/opt/airlab/policy`)),
    ...(image === "workbench" ? await shipped("dist/plugins", `${root}/opt/airlab/plugins`) : []),
    ...(image === "workbench" ? await Promise.all(MANUAL.map(manualPage)) : []),
  ];
}

/** Run bits come from the folder's role, not from the checkout, which may have lost them. */
async function shipped(from: string, to: string, executable = false): Promise<ContextFile[]> {
  const names = (await listFiles(asset(from))).filter((name) => !/(^|\/)(\._|\.DS_Store)/.test(name));
  // Every command reads these, and the thread pool would take several times as long.
  return names.map((name) => inlineFile(`${to}/${name}`, readFileSync(asset(from, name)), executable));
}

function packageFiles(home: Home, set: SetName, packages: Package[]): ContextFile[] {
  // Ollama's two builds go into one prefix. Their back ends have other names, and the program is built the same way.
  const folder = `packages/${set === OLLAMA_CPU ? "conda/ollama" : set}`;
  const archives = [...new Map(packages.map((pkg) => [pkg.file, pkg])).values()];
  return [
    { path: `packages/${set}`, hash: "" },
    ...archives.map((pkg) => ({
      path: `${folder}/${pkg.file}`,
      hash: pkg.hash,
      content: () => checkedPath(home, pkg),
    })),
    ...(set.startsWith("npm/") ? [inlineFile(`${folder}/layout`, npmLayout(packages))] : []),
  ];
}

/** The instructions that images/builder/npm.sh follows. */
function npmLayout(packages: Package[]): string {
  const unpack = packages.map(({ file, path }) => `unpack ${file} ${path}\n`);
  const link = packages
    .filter(({ name, path }) => path === `node_modules/${name}`)
    .flatMap(({ path, bin = {} }) =>
      Object.entries(bin).map(([name, file]) => `link ${path}/${file} node_modules/.bin/${name}\n`),
    );
  return [...unpack, ...link].join("");
}
