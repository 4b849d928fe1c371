import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { which } from "zx";
import { renderHtml } from "../../src/host/audit/report/html.ts";
import { renderJunit } from "../../src/host/audit/report/junit.ts";
import { reportFullOf, sampleAttempt, sampleReport } from "../fixtures/audit-report.ts";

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
