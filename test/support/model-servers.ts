import { createHash } from "node:crypto";
import { formatManifest, Type } from "../../src/host/provision/models/manifest.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { sendBytes, serve } from "./models.ts";

/** The manifest and blobs of an Ollama model. `layers` maps more of `Type`'s keys to their content. */
export function ollamaModel(weights, layers = { template: "{{ .Tools }}{{ .Prompt }}" }) {
  const contents = Object.entries({ config: '{"model_format":"gguf"}', ...(weights && { weights }), ...layers });
  const blobs = contents.map(([kind, data]) => ({
    type: Type[kind],
    hash: hashOf(data),
    bytes: Buffer.byteLength(data),
  }));
  return { manifest: formatManifest(blobs), blobs: new Map(contents.map(([, data]) => [hashOf(data), data])) };
}

/** A registry with one model, library/tiny:1b. Like Ollama's, it redirects each blob to another server. */
export async function startRegistry(model) {
  const state = { model, send: sendBytes };
  const storage = await serve((request, response) =>
    state.send(request, response, model.blobs.get(request.url.slice(1))),
  );
  const front = await serve((request, response) => {
    const [, kind, id] = /\/v2\/library\/tiny\/(\w+)\/(.+)$/.exec(request.url) ?? [];
    if (kind === "manifests" && id === "1b") response.end(state.model.manifest);
    else if (model.blobs.has(id)) response.writeHead(307, { location: `${storage.url}/${id}` }).end();
    else response.writeHead(404).end();
  });
  return Object.assign(state, { front, storage, url: front.url });
}

export const COMMIT = "c".repeat(40);

/** A hub with one repository, acme/Tiny. It lists two files a page, and redirects weights to another server. */
export async function startHub(files, make) {
  const isLarge = (path) => /\.(gguf|safetensors)$/.test(path);
  const tree = Object.entries(files).map(([path, data]) => {
    const size = Buffer.byteLength(data);
    const oid = createHash("sha1").update(`blob ${size}\0`).update(data).digest("hex");
    return { type: "file", path, size, oid, ...(isLarge(path) && { lfs: { oid: hashOf(data).slice(7) } }) };
  });
  const storage = await serve((request, response) =>
    sendBytes(request, response, files[decodeURI(request.url.slice(1))]),
  );
  const front = await serve((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://hub.invalid");
    const path = decodeURI(pathname.replace(`/acme/Tiny/resolve/${COMMIT}/`, ""));
    if (pathname === "/api/models/acme/Tiny/revision/main") return response.end(JSON.stringify({ sha: COMMIT }));
    if (pathname === `/api/models/acme/Tiny/tree/${COMMIT}`) {
      const from = Number(searchParams.get("cursor"));
      if (from + 2 < tree.length)
        response.setHeader("link", `<http://hub.invalid${pathname}?cursor=${from + 2}>; rel="next"`);
      return response.end(JSON.stringify(tree.slice(from, from + 2)));
    }
    if (!(path in files)) return response.writeHead(401).end();
    if (isLarge(path)) return response.writeHead(302, { location: `${storage.url}/${encodeURI(path)}` }).end();
    sendBytes(request, response, files[path]);
  }, make);
  return { front, storage, url: front.url };
}
