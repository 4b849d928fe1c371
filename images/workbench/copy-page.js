// Loaded as a plugin, this writes the files of OpenCode's web page to $PAGE, and ends OpenCode.
import { file, write } from "bun";

const { default: files } = await import("/$bunfs/root/opencode-web-ui.gen.js");
for (const [name, embedded] of Object.entries(files))
  await write(`${process.env.PAGE}/${name}`, await file(embedded).bytes());
process.exit(0);
