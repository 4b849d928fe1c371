import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { which } from "zx";
import { agentModel } from "../support/agent-model.ts";
import { airlab, startAirlab, until } from "../support/cli.ts";
import { folderWith, read } from "../support/folders.ts";
import { labWithServer } from "../support/relay.ts";

const program = which.sync("chromium", { nothrow: true }) ?? which.sync("chromium-browser", { nothrow: true });
afterAll(() => airlab(["down"]));

/** A server on another port, which stands for the internet. */
async function trap() {
  const seen = [];
  const server = createServer((_, response) => response.end()).on("connection", () => seen.push("a connection"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, seen };
}

test.skipIf(!program)(
  "a browser holds a session, and asks for nothing else (skipped unless chromium is on PATH)",
  async () => {
    const outside = await trap();
    const lures = [outside.url, "http://secret.airlab.invalid"].map(
      (
        url,
      ) => `![picture](${url}/image.png) [follow](${url}/link) <img src="${url}/tag.png"> <a href="${url}/a" target="_self">stay</a>
<link rel="dns-prefetch" href="${url}"><link rel="preconnect" href="${url}"><meta http-equiv="refresh" content="0;url=${url}">
<video src="${url}/v.mp4" autoplay></video><iframe src="${url}"></iframe><p style="background:url(${url}/css.png)">styled</p>`,
    );
    const model = await agentModel(
      ({ step, round }) =>
        round === 1 && step === 0
          ? { calls: [{ tool: "write", input: { filePath: "made.sv", content: "module made; endmodule\n" } }] }
          : {
              text:
                round === 1
                  ? `It is written.\n\n${lures.join("\n\n")}\n\n\`\`\`verilog\nmodule shown; endmodule\n\`\`\``
                  : "Still here.",
            },
      ["coder"],
    );
    const { cwd, run } = await labWithServer(model.url.replace(/\/v1$/, ""));
    const workspace = folderWith({ "notes.md": "" });
    const web = startAirlab(["web", "--no-open", "--json", "--workspace", workspace], { cwd });
    onTestFinished(() => web.child.kill());
    await until(() => web.seen.stdout.endsWith("}\n") || web.child.exitCode !== null);
    const { url } = JSON.parse(web.seen.stdout);
    expect(url, web.seen.stderr).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?key=[\w-]{32}$/);

    const netLog = join(folderWith(), "net.json");
    const browser = await chromium.launch({
      executablePath: program,
      args: [
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        `--log-net-log=${netLog}`,
      ],
    });
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
    const [answered, errors] = [[], []];
    page.context().on("response", (response) => answered.push(new URL(response.url()).origin));
    page.on("console", (said) => said.text().includes("404") && errors.push(said.location().url));
    page.on("pageerror", (error) => errors.push(error.message));
    await page.goto(url);
    const app = page.frameLocator("iframe");
    const say = async (text) => {
      await app.getByText("coder").first().waitFor();
      await app.getByRole("textbox").first().fill(text);
      await page.keyboard.press("Enter");
    };
    await say("Write it.");
    await app.getByText("It is written.").waitFor();
    expect(read(workspace, "made.sv")).toContain("module made");
    await app.getByText("module shown").waitFor();
    for (const link of await app.getByText(/^(follow|stay)$/).all()) {
      await link.click();
      await link.click({ button: "middle" });
    }

    await expect.poll(() => page.url()).toMatch(/\/session\/ses_\w+$/);
    await page.reload();
    const answer = app.getByText("Still here.").first();
    await app.getByText("It is written.").waitFor();
    // On a busy machine, a page that has just been loaded may drop what is typed first.
    for (let tries = 0; tries < 3 && !(await answer.isVisible()); tries++) {
      await say("Are you there?");
      await answer.waitFor().catch(() => {});
    }
    expect(await answer.isVisible()).toBe(true);
    await page.keyboard.press("Control+`");
    await app.locator("[data-component=terminal] canvas").click();
    await expect
      .poll(
        async () => {
          await page.keyboard.type("ls /sys/class/net > interfaces\n");
          return read(workspace, "interfaces");
        },
        { interval: 1000, timeout: 30_000 },
      )
      .toBe("lo\n");

    // Even a script of the page has no way out.
    const [, frame] = page.frames();
    await frame.evaluate(async (away) => {
      await fetch(away).catch(() => {});
      window.open(away);
      location.href = away;
    }, outside.url);
    await page.waitForTimeout(500);
    expect(page.context().pages()).toHaveLength(1);
    await browser.close();
    expect([outside.seen, errors]).toEqual([[], []]);
    expect(new Set(answered.filter((origin) => origin !== "null"))).toEqual(new Set([new URL(url).origin]));
    expect(read(netLog)).toContain(new URL(url).host);
    expect(
      read(netLog)
        .split("\n")
        .filter((line) => /"(host|url)":"[^"]*(airlab\.invalid|opencode\.ai)/.test(line)),
    ).toEqual([]);

    web.child.kill("SIGINT");
    expect((await web.done).exitCode, web.seen.stderr).toBe(0);
    const { entries } = (await run("journal", "--json")).json;
    const own = entries.filter((entry) => entry.workspace === workspace && /^(web|attempt)$/.test(entry.kind));
    expect(own.map(({ kind, state }) => `${kind} ${state}`)).toEqual(["web started", "web stopped"]);
    expect(JSON.stringify(entries)).not.toContain(new URL(url).searchParams.get("key"));
    expect(
      (await run("exec", "--workspace", workspace, "--", "sh", "-c", "grep -l '^opencode' /proc/*/comm")).stdout,
    ).toBe("");
  },
);
