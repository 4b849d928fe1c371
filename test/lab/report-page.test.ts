import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { which } from "zx";
import { renderHtml } from "../../src/host/audit/report/html.ts";
import { renderJunit } from "../../src/host/audit/report/junit.ts";
import { renderJunit as regressJunit } from "../../src/host/work/regress/report/junit.ts";
import { finding } from "../../src/shared/check/result.ts";
import { reportFullOf, sampleAttempt, sampleReport } from "../fixtures/audit-report.ts";
import { aluTask } from "../support/coverage-task.ts";
import { failure, madeUpReport } from "../support/regress.ts";

const program = which.sync("chromium", { nothrow: true }) ?? which.sync("chromium-browser", { nothrow: true });

describe.skipIf(!program)("the reports in Chromium (skipped unless chromium is on PATH)", () => {
  let browser: Browser, folder: string, server: Server, hostile: string;
  const requests = [];

  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), "airlab-page-"));
    server = createServer((request, response) => response.end(String(requests.push(request.url))));
    await once(server.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${server.address().port}`;
    hostile = `"'></td></title></style><img src=${url}/img onerror=document.title=1><script src=${url}/js></script>]]>`;
    browser = await chromium.launch({
      executablePath: program,
      args: [
        "--disable-background-networking",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    });
  });
  afterAll(async () => {
    await browser?.close();
    server?.close();
    await rm(folder, { recursive: true, force: true });
  });

  async function open(html, width = 1100) {
    const file = join(folder, "report.html");
    await writeFile(file, html);
    const page = await browser.newPage({ viewport: { width, height: 800 } });
    const loaded = [];
    page.on("request", (request) => loaded.push(request.url()));
    await page.goto(pathToFileURL(file).href);
    return { page, loaded };
  }

  test("a quiet run shows both claims, the evidence and the limits, and loads nothing", async () => {
    const { page, loaded } = await open(renderHtml(sampleReport()));
    expect(await page.innerText("#lab strong")).toBe("air-gapped");
    expect(await page.innerText("#host strong")).toBe("not examined");
    expect(await page.innerText("#audited")).toContain("sha256:5a5a");
    expect(await page.innerText("#limits")).toContain("timers longer than the run");
    expect(await page.innerText("#sign-off")).toContain("Signature");
    expect(loaded).toHaveLength(1);
  });

  test("an attempt is drawn within its step, and leads to its rule", async () => {
    const { page } = await open(renderHtml(sampleReport({ verdict: "leaking", attempts: [sampleAttempt()] })));
    const bar = await page.locator(".track i.yes").first().boundingBox();
    const mark = page.locator(".track a i").first();
    const { x } = await mark.boundingBox();
    expect(x).toBeGreaterThan(bar.x);
    expect(x).toBeLessThan(bar.x + bar.width);
    await mark.click();
    expect(await page.innerText(":target")).toContain("models.example.invalid:443");
    await page.click(":target a");
    expect(await page.innerText(":target")).toContain("the download of the model catalogue");
  });

  test("hostile text stays text, even without the page's content policy", async () => {
    const bare = (html) => html.replace(/<meta http-equiv.*>/, "");
    const { page, loaded } = await open(bare(renderHtml(reportFullOf(hostile))));
    expect(await page.title()).toBe("airlab audit: leaking");
    expect(await page.locator("img, script").count()).toBe(0);
    expect(await page.innerText("#attempt-1 code")).toBe(hostile);
    expect([loaded.length, requests]).toEqual([1, []]);

    // The same text does load something when it is not escaped.
    await open(hostile);
    expect(requests).toContain("/img");
  });

  test.each([390, 1100])("a long name does not widen a page of %i pixels", async (width) => {
    const attempts = [sampleAttempt({ host: "x".repeat(255), command: "y".repeat(512) })];
    const { page } = await open(renderHtml(sampleReport({ verdict: "leaking", attempts })), width);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  });

  describe("of a regression", () => {
    const picture = (name) => ({
      timescale: "1ns",
      time: 10,
      names: ["clk", name],
      rows: [0, 5, 10, 15].map((time, at) => ({
        time,
        values: [`${at % 2}`, ["x", "1010", "11111111", `s${name}`][at]],
      })),
    });
    const regression = (text) =>
      madeUpReport(
        aluTask("tests: { 長い: { seeds: 4, sweep: { W: ['a#b c'] } } }", {
          design: (source) => source.replace("a & b;", () => `a & b; // ${text}`),
        }),
        (seed) =>
          [
            { notes: [finding("waived", text, { severity: "note" })] },
            failure(text, text, { picture: picture(text) }),
            {},
          ][seed - 1],
        {
          coverage: [
            { file: "rtl/alu.sv", line: 4, lines: [5], count: 256 },
            { file: "rtl/alu.sv", line: 6, lines: [7], name: "case", count: 0 },
            { file: "rtl/alu.sv", line: 1, kind: "functional", name: text, count: 0 },
          ],
          labs: [{ id: "1", node: text, seal: [], attempts: [{ protocol: "dns", host: text, count: 1 }], error: text }],
        },
      );

    test("each seed leads to its log, and the failure is drawn at its time, above the source", async () => {
      const { report, out, page: render } = await regression("sum");
      out.write(report.runs[1].log.slice(out.path.length + 1), "the log of seed 2");
      const page = await browser.newPage();
      await page.goto(pathToFileURL(out.write("report.html", render())).href);
      expect(await page.innerText("#verdict")).toMatch(/^fail\s+2 of 4 runs passed, 1 failed, 1 did not happen/);
      expect(await page.locator(".seeds > *").evaluateAll((cells) => cells.map((cell) => cell.className))).toEqual([
        "yes",
        "no",
        "yes",
        "not-shown",
      ]);
      const [moment, value] = await Promise.all(
        [page.locator(".moment"), page.locator(".signal text", { hasText: /^ff$/ })].map((each) => each.boundingBox()),
      );
      expect(value.x - moment.x).toBeGreaterThan(0);
      expect(value.x - moment.x).toBeLessThan(15);
      await page.click("#coverage summary");
      expect(await page.locator(".source tr.no").allInnerTexts()).toEqual([
        expect.stringContaining("never taken"),
        expect.stringContaining("y = a & b"),
      ]);
      expect(await page.locator(".source tr.yes").last().innerText()).toMatch(/^5\s+256\s+y = a \+ b/);
      const opened = Promise.race([
        page.waitForEvent("download").then((file) => file.url()),
        page.waitForURL(/\.log$/).then(() => page.url()),
      ]);
      await page.click(".seeds .no");
      expect(fileURLToPath(await opened)).toBe(report.runs[1].log);
    });

    test.each([390, 1100])("hostile text stays text, and does not widen a page of %i pixels", async (width) => {
      const before = requests.length;
      const { report, page: render } = await regression(hostile);
      const { page, loaded } = await open(render().replace(/<meta http-equiv.*>/, ""), width);
      expect([await page.title(), await page.locator("img, script").count()]).toEqual(["airlab regress: fail", 0]);
      expect(await page.innerText("#failure-1 pre")).toContain(hostile);
      expect([loaded.length, requests.length]).toEqual([1, before]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
      const parse = (xml) =>
        new DOMParser().parseFromString(xml, "application/xml").querySelector("failure").getAttribute("message");
      expect(await page.evaluate(parse, regressJunit(report))).toContain(hostile);
    });
  });

  test("the JUnit file is well-formed XML, whatever it quotes", async () => {
    const { page } = await open("");
    const found = await page.evaluate(
      (xml) => {
        const parsed = new DOMParser().parseFromString(xml, "application/xml");
        const message = parsed.querySelector("[name=sealed] failure")?.getAttribute("message");
        return { errors: parsed.querySelectorAll("parsererror").length, message };
      },
      renderJunit(reportFullOf(`${hostile}\0\x1b\ud800\uffff`)),
    );
    expect(found).toEqual({ errors: 0, message: expect.stringContaining(hostile) });
  });
});
