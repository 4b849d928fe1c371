import { Header, Pax } from "tar";
import { AirlabError } from "../../../../shared/error.ts";
import { type Extent, readAt, wholeFile } from "../extent.ts";

const BLOCK = 512;

export interface LayerFile extends Extent {
  /** Its place in the image, with no slash at either end. */
  path: string;
  /** Where it leads, if it is a link. */
  link?: string;
}

/** The files and links of a layer. It steps from header to header, since the tar library would read every byte. */
export function layerFiles(file: string): LayerFile[] {
  const layer = wholeFile(file);
  const files: LayerFile[] = [];
  let long: Pax | undefined;
  for (let at = 0; ; ) {
    const block = readAt(layer, at, BLOCK);
    const header = block.length === BLOCK ? new Header(block) : undefined;
    if (header?.nullBlock) return files;
    if (!header?.cksumValid) {
      throw new AirlabError(`${file} is damaged.`, "Delete it if it is there, and run `airlab build`.");
    }
    const content = { file, start: at + BLOCK, bytes: long?.size ?? header.size ?? 0 };
    const path = long?.path ?? header.path ?? "";
    if (header.type === "File") files.push({ ...content, path });
    else if (header.linkpath) files.push({ ...content, path, link: long?.linkpath ?? header.linkpath });
    long = header.type === "ExtendedHeader" ? Pax.parse(String(readAt(content))) : undefined;
    at = content.start + Math.ceil(content.bytes / BLOCK) * BLOCK;
  }
}
