import { join } from "node:path";
import { writeBlob } from "../../src/host/provision/images/blobs.ts";
import { IMAGE_NAMES } from "../../src/host/provision/images/names.ts";
import { tarBlocks } from "../../src/host/system/tar-blocks.ts";
import { exportBuild } from "../../src/host/transfer/bundle/export.ts";
import { folderWith } from "./folders.ts";
import { testJob } from "./home.ts";

/** Three tiny images that share a layer, and their archive. Docker reads the real ones in another test. */
export async function exported() {
  const folder = folderWith();
  const job = testJob(folder);
  const layer = (path) => writeBlob(job.home, tarBlocks([{ path, type: "File", mode: 0o644 }]));
  const images = {};
  for (const name of IMAGE_NAMES) {
    const layers = [await layer("shared"), await layer(name)];
    const rootfs = { type: "layers", diff_ids: layers.map(({ hash }) => hash) };
    const text = JSON.stringify({ architecture: "amd64", os: "linux", config: {}, rootfs });
    const { hash, bytes } = await writeBlob(job.home, [Buffer.from(text)]);
    images[name] = { digest: hash, configBytes: bytes, tag: `localhost/exported/${name}:tiny`, layers };
  }
  const [build, file] = [{ images, bytes: 0 }, join(folder, "images.tar")];
  await exportBuild(job, build, file);
  return { folder, job, build, file };
}
