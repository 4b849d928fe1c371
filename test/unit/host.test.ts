import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readHost } from "../../src/host/audit/host.ts";
import { analyzeHost } from "../../src/host/audit/host-analysis.ts";
import { collectHostFacts } from "../../src/host/audit/host-facts.ts";
import { filesOf, PLACEHOLDERS } from "../support/placeholders.ts";

const HEADER = "Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT\n";
const ZERO = "0".repeat(32);
const UNPLUGGED = {
  "proc/net/dev": "Inter-|   Receive\n face |bytes\n    lo: 1 2\n  eth0: 0 0\n",
  "proc/net/route": HEADER,
  "proc/net/ipv6_route": `${ZERO} 00 ${ZERO} 00 ${ZERO} ffffffff 00000001 00000000 00200200       lo\n`,
  "sys/class/net/eth0/carrier": "0\n",
  "sys/class/net/eth0/device/vendor": "",
};
const radio = (soft) => ({
  "sys/class/rfkill/rfkill0/type": "bluetooth\n",
  "sys/class/rfkill/rfkill0/name": "hci0\n",
  "sys/class/rfkill/rfkill0/soft": soft,
  "sys/class/rfkill/rfkill0/hard": "0\n",
});

const placeholders = {
  "proc/net/dev": Object.keys(PLACEHOLDERS)
    .map((name) => `${name}: 0\n`)
    .join(""),
  ...filesOf(PLACEHOLDERS, "sys/class/net/"),
};

async function audit(files, sources = {}) {
  const root = await mkdtemp(join(tmpdir(), "airlab-host-"));
  onTestFinished(() => rm(root, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(root, name)), { recursive: true });
    await writeFile(join(root, name), text);
  }
  const report = analyzeHost(
    await collectHostFacts({ root, env: {}, addresses: {}, resolvers: ["127.0.0.53"], ...sources }),
  );
  return [report.verdict, ...report.checks.filter(({ ok }) => !ok).map(({ detail }) => detail)];
}

test.each([
  ["an unplugged cable", {}, ["air-gapped"]],
  ["a blocked radio", radio("1\n"), ["air-gapped"]],
  ["a radio", radio("0\n"), ["connected", "bluetooth hci0"]],
  ["a link with no address", { "sys/class/net/eth0/carrier": "1\n" }, ["connected", "eth0"]],
  [
    "a link that is a bridge's port",
    { "sys/class/net/eth0/carrier": "1\n", "sys/class/net/eth0/brport/state": "" },
    ["connected", "eth0"],
  ],
  [
    "Wi-Fi that is up and not joined",
    { "sys/class/net/eth0/wireless/x": "", "sys/class/net/eth0/flags": "0x1003\n" },
    ["connected", "eth0"],
  ],
  [
    "an engine's bridge",
    {
      "proc/net/dev": "docker0: 0\n veth1: 0\n",
      "proc/net/route": `${HEADER}docker0\t000011AC\t00000000\t0001\t0\t0\t0\t0000FFFF\t0\t0\t0\n`,
      "sys/class/net/docker0/carrier": "1",
      "sys/class/net/docker0/bridge/stp_state": "",
      "sys/class/net/veth1/carrier": "1",
      "sys/class/net/veth1/brport/state": "",
    },
    ["air-gapped"],
  ],
  ["the kernel's placeholders", placeholders, ["air-gapped"]],
  ["a live link named like one", { ...placeholders, "sys/class/net/sit0/carrier": "1\n" }, ["connected", "sit0"]],
  ["an interface that cannot be read", { "proc/net/dev": "tun0: 0\n" }, ["inconclusive", "tun0 (state unknown)"]],
  [
    "a gateway",
    { "proc/net/route": `${HEADER}eth0\t00000000\t010200C0\t0003\t0\t0\t0\t00000000\t0\t0\t0\n` },
    ["inconclusive", "default via 192.0.2.1 on eth0"],
  ],
  [
    "an IPv6 gateway",
    {
      "proc/net/ipv6_route": `${ZERO} 00 ${ZERO} 00 fe80${"0".repeat(27)}1 00000400 00000001 00000000 00000003 eth0\n`,
    },
    ["inconclusive", "default via fe80::1 on eth0"],
  ],
  [
    "a name server behind the stub",
    { "run/systemd/resolve/resolv.conf": "# x\r\nnameserver 192.0.2.53\r\n" },
    ["inconclusive", "192.0.2.53"],
  ],
  [
    "a proxy for all users",
    { "etc/environment": 'no_proxy=x\r\nhttps_proxy="http://p.invalid:3128"\r\n' },
    ["inconclusive", "https_proxy=http://p.invalid:3128"],
  ],
])("a machine with %s", async (_, files, expected) => {
  expect(await audit({ ...UNPLUGGED, ...files })).toEqual(expected);
});

test.each(["http://ann:s3cret@p.invalid", "ann:s3cret@p.invalid", "socks5://ann:a/s3cret@@p.invalid"])(
  "the password in %s is left out",
  async (HTTPS_PROXY) => {
    const [, detail] = await audit(UNPLUGGED, { env: { HTTPS_PROXY } });
    expect(detail).toMatch(/^HTTPS_PROXY=(\w+:\/\/)?\*\*\*@p\.invalid$/);
  },
);

test("a system without /proc and /sys is never called air-gapped", async () => {
  expect((await audit({}))[0]).toBe("inconclusive");
  const addresses = { en0: [{ address: "192.0.2.7", internal: false }] };
  expect((await audit({}, { addresses })).slice(0, 2)).toEqual(["connected", "en0 (192.0.2.7)"]);
});

test("reads this machine", async () => {
  const { checks } = await readHost();
  expect(checks.map(({ id }) => id)).toEqual(
    ["interfaces", "radios", "routes", "resolvers", "proxies"].map((id) => `host-${id}`),
  );
});
