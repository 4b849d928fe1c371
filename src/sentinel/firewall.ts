import { execFile, execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { RULES_FILE } from "./paths.ts";

/** The ports where the sentinel listens, for one IP version. */
export interface Listeners {
  family: 4 | 6;
  sink: number;
  resolver: number;
}

/** Where proxies usually listen: SOCKS, Squid and CNTLM, Clash, Privoxy, Tor. */
const PROXY_PORTS = [1080, 3128, 7890, 8118, 9050];
/** Servers use these too. Over IPv6 they are left alone, so that a client of `localhost` falls back to IPv4. */
const SHARED_PORTS = [8080, 8888];
const FAMILIES = {
  4: { ip: "ip", self: "127.0.0.1", loopback: "127.0.0.0/8", proxies: [...PROXY_PORTS, ...SHARED_PORTS] },
  6: { ip: "ip6", self: "::1", loopback: "::1", proxies: PROXY_PORTS },
};
const SYN = "tcp flags & (syn | ack) == syn";
const REFUSAL = "tcp flags == rst | ack tcp sequence 0";
const REPORT = "counter name seen log group 1 queue-threshold 1";
// The tools are in sbin, which an image's PATH may lack.
const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin` };

/** Makes every address local, logs each packet for the outside, and sends TCP and DNS to the sentinel. */
export function raiseFirewall(listeners: Listeners[]): void {
  const each = (rules: (names: (typeof FAMILIES)[4] & Listeners) => string): string =>
    listeners.map((ports) => rules({ ...FAMILIES[ports.family], ...ports })).join("\n");
  const ruleset = `
    table inet airlab {
      counter seen {}
      set refused { type inet_service . inet_service; flags dynamic, timeout; timeout 3s; size 4096; }

      # Before connection tracking and NAT, so that the log has the true destination and a full table hides nothing.
      chain watch {
        type filter hook output priority raw;
        ${each(({ ip, loopback }) => `${ip} daddr != ${loopback} goto report`)}
        meta l4proto { tcp, udp } th dport 53 goto report

        # A proxy port stays free for the lab's own servers. If none listens, the first refusal is withheld, and
        # the client's second SYN goes to the sink, which hears whether a proxy was wanted.
        ${SYN} tcp sport . tcp dport @refused goto report
        ${each(
          ({ family, proxies }) => `
        meta nfproto ipv${family} ${SYN} tcp dport { ${proxies} } notrack
        meta nfproto ipv${family} ${REFUSAL} tcp sport { ${proxies} } add @refused { tcp dport . tcp sport } drop`,
        )}
      }
      chain report {
        meta l4proto != tcp ${REPORT}
        ${SYN} ${REPORT}
      }
      # TCP keeps its address. If all went to one, NAT would change source ports to tell connections apart.
      chain divert {
        type nat hook output priority -100;
        ${each(
          ({ ip, loopback, family, sink, resolver }) => `
        meta nfproto ipv${family} udp dport 53 redirect to :${resolver}
        meta nfproto ipv${family} tcp dport 53 dnat ${ip} to ${ip} daddr : ${sink}
        meta nfproto ipv${family} tcp sport . tcp dport @refused dnat ${ip} to ${ip} daddr : ${sink}
        ${ip} daddr != ${loopback} meta l4proto tcp dnat ${ip} to ${ip} daddr : ${sink}`,
        )}
      }
      # Or a ping to the outside would be answered, and a server on 0.0.0.0 would get what was meant for it.
      chain swallow {
        type filter hook input priority filter;
        ct status dnat accept
        ${each(({ ip, loopback }) => `${ip} daddr != ${loopback} drop`)}
      }
    }`;
  writeFileSync(RULES_FILE, ruleset);
  execFileSync("nft", ["-f", RULES_FILE], { env });
  for (const { family } of listeners) {
    // With loopback as the source, replies are not mistaken for packets to the outside.
    const route = `-${family} route add local default dev lo src ${FAMILIES[family].self}`;
    execFileSync("ip", route.split(" "), { env });
  }
}

/** How many packets the firewall has handed to the log. */
export async function countReported(): Promise<number> {
  const { stdout } = await promisify(execFile)("nft", "--json list counter inet airlab seen".split(" "), { env });
  return JSON.parse(stdout).nftables.at(-1).counter.packets;
}

/** How many sends failed before they became a packet. */
export async function countUnrouted(listeners: Listeners[]): Promise<number> {
  const [names = [], values = []] = (await readFile("/proc/net/snmp", "utf8")).split("\n").map((row) => row.split(" "));
  const ipv6 = listeners.some(({ family }) => family === 6)
    ? /^Ip6OutNoRoutes\s+(\d+)/m.exec(await readFile("/proc/net/snmp6", "utf8"))?.[1]
    : 0;
  return Number(values[names.indexOf("OutNoRoutes")]) + Number(ipv6);
}
