import { getServers } from "node:dns";
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { parseEnv } from "node:util";
import ipaddr from "ipaddr.js";

export interface HostInterface {
  name: string;
  addresses: string[];
  /** Up, with a carrier. Absent when that could not be read. */
  live?: boolean;
  /** A bridge, or a virtual port of one: it joins only this machine's containers and guests. */
  internal: boolean;
}

/** `routes` and `radios` are absent where they cannot be read. */
export interface HostFacts {
  interfaces: HostInterface[];
  routes?: { destination: string; gateway?: string; device: string }[];
  radios?: { name: string; on: boolean }[];
  resolvers: string[];
  proxies: { name: string; value: string }[];
}

/** What the collector reads from. */
export interface HostSources {
  root: string;
  env: Record<string, string | undefined>;
  addresses: Record<string, { address: string; internal: boolean }[] | undefined>;
  resolvers: string[];
}

const UP = 0x1;
const REJECT = 0x200;

export async function collectHostFacts(
  sources: HostSources = { root: "/", env: process.env, addresses: networkInterfaces(), resolvers: getServers() },
): Promise<HostFacts> {
  const path = (...parts: string[]): string => join(sources.root, ...parts);
  const read = (...parts: string[]): Promise<string | undefined> =>
    readFile(path(...parts), "utf8").then(
      (text) => text.trim(),
      () => undefined,
    );

  const listed = [...((await read("proc/net/dev")) ?? "").matchAll(/^\s*([^\s:]+):/gm)].map(([, name = ""]) => name);
  const addressed = Object.keys(sources.addresses).filter((name) => sources.addresses[name]?.some((a) => !a.internal));
  const names = [...new Set([...listed, ...addressed])].filter((name) => name !== "lo");
  const has = (name: string, entry: string): boolean => existsSync(path("sys/class/net", name, entry));
  const interfaces = await Promise.all(
    names.map(async (name) => ({
      name,
      addresses: sources.addresses[name]?.map(({ address }) => address) ?? [],
      // The carrier of an interface that is down cannot be read.
      live:
        addressed.includes(name) ||
        (has(name, "") ? (await read("sys/class/net", name, "carrier")) === "1" : undefined),
      internal: has(name, "bridge") || (has(name, "brport") && !has(name, "device")),
    })),
  );

  const switches = await readdir(path("sys/class/rfkill")).catch(() => []);
  const radios = await Promise.all([
    ...switches.map(async (id) => ({
      name: `${await read("sys/class/rfkill", id, "type")} ${await read("sys/class/rfkill", id, "name")}`,
      on: (await read("sys/class/rfkill", id, "soft")) !== "1" && (await read("sys/class/rfkill", id, "hard")) !== "1",
    })),
    ...names
      .filter((name) => has(name, "wireless"))
      .map(async (name) => ({ name, on: Boolean(Number(await read("sys/class/net", name, "flags")) & UP) })),
  ]);

  const routes4 = await read("proc/net/route");
  // systemd-resolved hides the real servers behind a stub on loopback.
  const upstream = (await read("run/systemd/resolve/resolv.conf"))?.match(/(?<=^nameserver\s+)\S+/gm) ?? [];
  const settings = [...Object.entries(sources.env), ...Object.entries(parseEnv((await read("etc/environment")) ?? ""))];
  return {
    interfaces,
    routes: routes4 === undefined ? undefined : parseRoutes(routes4, (await read("proc/net/ipv6_route")) ?? ""),
    radios: existsSync(path("sys/class/net")) ? radios : undefined,
    resolvers: [...new Set([...sources.resolvers, ...upstream])],
    proxies: settings.flatMap(([name, value]) =>
      value && /^(npm_config_)?((https?|ftp|all|socks)_)?proxy$/i.test(name) ? [{ name, value: redact(value) }] : [],
    ),
  };
}

/** Everything before the last @ may be a password, even if it has a / or an @ of its own. */
function redact(proxy: string): string {
  return proxy.replace(/^(\w+:\/\/)?.*@/s, "$1***@");
}

function parseRoutes(ipv4: string, ipv6: string): NonNullable<HostFacts["routes"]> {
  const rows = (table: string): string[][] => table.split("\n").map((row) => row.trim().split(/\s+/));
  const v4 = (hex = ""): string => Buffer.from(hex, "hex").reverse().join(".");
  const v6 = (hex = ""): string => ipaddr.fromByteArray([...Buffer.from(hex, "hex")]).toString();
  const route = (device = "", flags = "", destination: string, gateway: string) =>
    device === "lo" || (Number.parseInt(flags, 16) & (UP | REJECT)) !== UP
      ? []
      : [{ destination, device, ...(!["0.0.0.0", "::"].includes(gateway) && { gateway }) }];
  return [
    ...rows(ipv4)
      .slice(1)
      .flatMap(([device, to, gateway, flags, , , , mask = ""]) =>
        route(device, flags, Number.parseInt(mask, 16) === 0 ? "default" : v4(to), v4(gateway)),
      ),
    ...rows(ipv6)
      .filter((row) => row.length === 10)
      .flatMap(([to, bits, , , gateway, , , , flags, device]) =>
        route(device, flags, bits === "00" ? "default" : v6(to), v6(gateway)),
      ),
  ];
}
