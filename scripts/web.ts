import { spawn } from "node:child_process";
import { Command } from "commander";
import { requireWebAllowed } from "../src/host/lab/site-policy/enforce.ts";
import { ignoredInProject } from "../src/host/work/code/project.ts";
import { offerPage } from "../src/host/work/web/web.ts";
import { count } from "../src/shared/text/count.ts";
import { action } from "./common/action.ts";
import { usingLab } from "./common/in-workbench.ts";

function openBrowser(url: string): void {
  const { DISPLAY, WAYLAND_DISPLAY, BROWSER } = process.env;
  const program = process.platform === "darwin" ? "open" : (DISPLAY || WAYLAND_DISPLAY || BROWSER) && "xdg-open";
  // The address has been printed, so nothing is lost if this fails.
  if (program)
    spawn(program, [url], { stdio: "ignore", detached: true })
      .on("error", () => {})
      .unref();
}

export default new Command("web")
  .description("open OpenCode in this machine's browser, until Ctrl-C; the lab still has no network")
  .option("--port <n>", "the port on 127.0.0.1 (default: a free one)")
  .option("--no-open", "print the address, and do not start a browser")
  .action(
    action<{ port?: string; open: boolean }>(async (call) => {
      const { job, options } = call;
      const port = options.port === undefined ? undefined : count("--port", options.port, 65535);
      await requireWebAllowed(job.home);
      return usingLab(call, {}, async ({ site, lab, folder }) => {
        for (const text of await ignoredInProject(lab.workspace)) job.progress({ type: "notice", text });
        function onReady(url: string): void {
          console.log(options.json ? JSON.stringify({ url }, null, 2) : url);
          job.progress({ type: "step", text: "OpenCode is at that address, which is a secret. Ctrl-C ends it." });
          if (options.open) openBrowser(url);
        }
        await offerPage(job, site, lab, { folder, port, onReady });
        return {};
      });
    }),
  );
