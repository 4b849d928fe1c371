import { renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, expect, test } from "vitest";
import { which } from "zx";
import { plainPdf } from "../../src/workbench/workload/plain-pdf.ts";
import { airlab, sh, startAirlab, until } from "../support/cli.ts";
import { folderWith } from "../support/folders.ts";

const program = which.sync("chromium", { nothrow: true }) ?? which.sync("chromium-browser", { nothrow: true });
afterAll(() => airlab(["down"]));

/** A project whose lab.yaml only names references. */
function projectWith(shelf, files = {}) {
  const documents = folderWith(shelf, "資料 ");
  const cwd = folderWith({ "lab.yaml": `references:\r\n  - ${documents}\r\n`, ...files });
  const look = (...args) => airlab(["lookup", "--json", "--workspace", cwd, ...args], { cwd });
  return { documents, cwd, look, first: async (...args) => (await look(...args)).json.hits[0] };
}

test("each kind of document is found at its page or line, by a path of this machine", async () => {
  const { documents, cwd, look, first } = projectWith(
    {
      "Bus.PDF": plainPdf([["Cover"], ["Contents"], ["The strobe wombat lasts two cycles."]]),
      "clock.md":
        "\uFEFF# クロック\r\n\r\n## 乗せ換え\r\n\r\n非同期リセットの解除は、二段のフリップ\r\nフロップで同期させる。\r\n",
      "deep/regs.html":
        "<nav>numbat numbat</nav>\n<h2>Registers</h2>\n<p>The <b>numbat</b> &amp; bit clears on read.</p>",
      "vip.svh":
        "class vip_agent extends agent;\n  // Waits for credits.\n  task waitForQuokkaCredit();\n  endtask\nendclass\n",
      "blank.pdf": plainPdf([[]]),
      "broken.pdf": "%PDF-1.4 not really",
      "wide.txt": Buffer.from("\uFEFFplatypus", "utf16le"),
      "spec.docx": "PK",
    },
    {
      "doc/plan.txt": "The echidna test is last.\n",
      "out/log.txt": "echidna\n",
      "doc/.airlab-results": "",
      "doc/runs/kept.txt": "echidna again\n",
      "rtl/top.sv": "module dingo_top; endmodule\n",
    },
  );
  const { json, stderr } = await look("wombat strobes");
  expect(json.hits[0], stderr).toMatchObject({ file: join(documents, "Bus.PDF"), page: 3 });
  expect(json.unread.map(({ file, why }) => `${file.slice(documents.length)} ${why}`)).toEqual(
    [/blank.pdf .*scan.*OCR/, /broken.pdf .*damaged/, /spec.docx .*PDF/, /wide.txt .*UTF-8/].map((form) =>
      expect.stringMatching(form),
    ),
  );
  expect(await first("フリップフロップでリセットを同期")).toMatchObject({ line: 1, heading: "クロック, 乗せ換え" });
  expect(await first("numbat")).toMatchObject({ line: 2, text: "Registers\nThe numbat & bit clears on read." });
  expect(await first("quokka credit")).toMatchObject({ line: 2, heading: "vip_agent waitForQuokkaCredit" });
  expect((await look("echidna")).json.hits).toMatchObject([{ file: "doc/plan.txt", line: 1 }]);
  expect(await look("dingo")).toMatchObject({ exitCode: 1, json: { hits: [] } });
  expect(await first("dingo", "--in", "rtl")).toMatchObject({ file: "rtl/top.sv" });
  expect((await look("--in", documents, "--", '--wombat" OR (NEAR *')).json.hits).toHaveLength(1);

  const printed = await airlab(["lookup", "wombat", "--workspace", cwd], { cwd });
  expect(printed.stdout).toMatch(/Bus\.PDF, page 3\n {4}The strobe.*blank\.pdf: Not searched/s);
  expect((await airlab(["exec", "--", "sh", "-c", "touch /opt/references/*/x"], { cwd })).exitCode).not.toBe(0);
  for (const args of [[], ["?!"], ["a", "--limit", "0"], ["a", "--in", "absent"], ["a", "--in", folderWith()]])
    expect((await look(...args)).exitCode, args.join()).toBe(2);
});

test("a diagnostic's code and an option find the simulators' manuals, and only what changes is read again", async () => {
  const { documents, cwd, look, first } = projectWith({ "a.md": "The kiwi is old.", "b.md": "The emu stays." });
  expect(await first("lint-blkseq")).toMatchObject({
    file: expect.stringMatching(/guide\/warnings/),
    heading: "BLKSEQ",
  });
  expect((await first("--", "-gno-io-range-error")).file).toBe("/opt/manuals/iverilog.txt");
  expect((await first("forbidden-assert-control")).file).toMatch(/diagnostics\.md$/);

  writeFileSync(join(documents, "a.md"), "The moa is new.");
  const changed = await look("moa kiwi");
  expect([changed.stderr.trim(), changed.json.hits]).toMatchObject(["Indexing 1 file", [{ text: "The moa is new." }]]);
  renameSync(join(documents, "a.md"), join(documents, "c.md"));
  expect((await first("moa")).file).toBe(join(documents, "c.md"));
  rmSync(join(documents, "c.md"));
  symlinkSync(join(folderWith({ "secret.md": "moa" }), "secret.md"), join(documents, "link.md"));
  expect((await look("moa")).json.hits).toEqual([]);

  await airlab(["exec", "--", "sh", "-c", "yes | head -c 9000 | tee ~/.cache/airlab-lookup/*"], { cwd });
  expect((await first("emu")).text).toBe("The emu stays.");
});

test("too many words or documents are refused", async () => {
  const { look } = projectWith(Object.fromEntries(Array.from({ length: 20_001 }, (_, at) => [`${at}.md`, "kiwi"])));
  expect((await look("a".repeat(2001))).json.error.message).toBe("That is over 2000 characters.");
  expect((await look("kiwi")).json.error.message).toMatch(/documents, and the most is 20000/);
});

test("after Ctrl-C, nothing goes on indexing in the lab, and the next search does", async () => {
  const pages = Array.from({ length: 1000 }, (_, at) => Array(50).fill(`The ${at}th page has a line about nothing.`));
  const { cwd, look } = projectWith({ "long.pdf": plainPdf([...pages, ["A kakapo."]]) });
  const { child, seen, done } = startAirlab(["lookup", "--index", "--workspace", cwd], { cwd });
  await until(() => seen.stderr.includes("Indexing"));
  child.kill("SIGINT");
  expect((await done).exitCode).toBe(130);
  await until(async () => (await sh("grep -laE 'lookup[.]mjs|read_pd[f]' /proc/*/cmdline", { cwd })).stdout === "");
  const { stderr, json } = await look("kakapo");
  expect([stderr, json.hits[0].page]).toEqual([expect.stringContaining("Indexing"), 1001]);
});

test.skipIf(!program)(
  "a PDF that Chromium printed, with a page that is a picture (skipped unless chromium is on PATH)",
  async () => {
    const browser = await chromium.launch({ executablePath: program, args: ["--host-resolver-rules=MAP * ~NOTFOUND"] });
    const page = await browser.newPage();
    await page.setContent("<h1>Arbiter</h1><p>A fair grant</p>");
    const scan = `<img width=500 style="display:block;break-before:page" src="data:image/png;base64,${(await page.screenshot()).toString("base64")}">`;
    await page.setContent(
      `<h1>Arbiter</h1><p>The efficient cassowary grants in turn, and never starves a port.</p>${scan}`,
    );
    const mixed = await page.pdf();
    await page.setContent(scan);
    const { look } = projectWith({ "mixed.pdf": mixed, "scan.pdf": await page.pdf() });
    await browser.close();
    const { hits, unread } = (await look("efficient cassowary")).json;
    expect(hits[0].page).toBe(1);
    expect(unread.map(({ why }) => why)).toEqual(
      [/^Page 2: only a picture/, /OCR/].map((form) => expect.stringMatching(form)),
    );
  },
);
