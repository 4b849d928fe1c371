import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { $ } from "zx";
import { condaTools } from "./tools.ts";

const quoted = (value) => (value === null ? "NULL" : `'${String(value).replaceAll("'", "''")}'`);
const insert = (table, row) =>
  `INSERT OR IGNORE INTO ${table} (${Object.keys(row)}) VALUES (${Object.values(row).map(quoted)});`;

/** How grype's real database files each kind of advisory. */
const KINDS = {
  go: { provider: "github", ecosystem: "go-module", format: "go" },
  npm: { provider: "github", ecosystem: "npm", format: "semver" },
  debian: { provider: "debian", ecosystem: "deb", format: "dpkg" },
  cpe: { provider: "nvd", format: "" },
};

/** Rows of schema 6 for advisories: { id, kind, name, range, release? }. A CPE's name is VENDOR:PRODUCT. */
function rowsOf({ id: name, kind, name: subject, range, release }, index) {
  const { provider, ecosystem, format } = KINDS[kind];
  const [id, about, affected] = [index + 1, 2 * index + 1, 2 * index + 2];
  const link = { vulnerability_id: id, blob_id: affected };
  const [vendor, product] = subject.split(":");
  const select = (table, where) => `(SELECT id FROM ${table} WHERE ${where})`;
  return [
    insert("providers", { id: provider }),
    insert("blobs", { id: about, value: JSON.stringify({ id: name }) }),
    insert("blobs", {
      id: affected,
      value: JSON.stringify({ ranges: [{ version: { type: format, constraint: range } }] }),
    }),
    insert("vulnerability_handles", { id, name, status: "active", provider_id: provider, blob_id: about }),
    ...(kind === "cpe"
      ? [
          insert("cpes", { part: "a", vendor, product, ...Object.fromEntries(CPE_REST.map((column) => [column, ""])) }),
          insert("affected_cpe_handles", { id, ...link }),
          `UPDATE affected_cpe_handles SET cpe_id = ${select("cpes", `product = ${quoted(product)}`)} WHERE id = ${id};`,
        ]
      : [
          insert("packages", { ecosystem, name: subject }),
          insert("affected_package_handles", { id, ...link, operating_system_id: release ?? null }),
          `UPDATE affected_package_handles SET package_id = ${select("packages", `name = ${quoted(subject)}`)} WHERE id = ${id};`,
        ]),
    ...(release
      ? [
          insert("operating_systems", {
            id: release,
            name: "debian",
            release_id: "debian",
            major_version: release,
            minor_version: "",
            label_version: "",
            codename: "",
            channel: "",
          }),
        ]
      : []),
  ];
}
const CPE_REST = ["edition", "language", "software_edition", "target_hardware", "target_software", "other"];

/** grype, with its update checks off and no network. Each `cache` is another machine's. */
export async function offlineGrype(folder) {
  const bin = await condaTools("grype", "sqlite");
  const run = (cache, args, settings = {}) =>
    $({
      cwd: folder,
      quiet: true,
      env: {
        PATH: process.env.PATH,
        HOME: folder,
        GRYPE_DB_CACHE_DIR: join(folder, cache),
        GRYPE_CHECK_FOR_APP_UPDATE: "false",
        GRYPE_DB_AUTO_UPDATE: "false",
        ...settings,
      },
    })`unshare --map-root-user --net ${join(bin, "grype")} ${args}`;

  /** A database archive with only these advisories. grype itself makes the tables, when it imports an empty one. */
  async function database(advisories, built = new Date()) {
    const file = join(folder, "vulnerability.db");
    const sql = (lines) => $({ input: lines.join("\n"), quiet: true })`${join(bin, "sqlite3")} -bail ${file}`;
    await $`rm -f ${file}`;
    await sql([
      "CREATE TABLE db_metadata (build_timestamp datetime NOT NULL, model integer NOT NULL, revision integer NOT NULL, addition integer NOT NULL);",
      insert("db_metadata", { build_timestamp: built.toISOString(), model: 6, revision: 1, addition: 4 }),
    ]);
    await run("maker", ["db", "import", file]);
    copyFileSync(join(folder, "maker/6/vulnerability.db"), file);
    await sql([
      insert("package_specifier_overrides", { ecosystem: "go", replacement_ecosystem: "go-module" }),
      insert("package_specifier_overrides", { ecosystem: "javascript", replacement_ecosystem: "npm" }),
      ...advisories.flatMap(rowsOf),
    ]);
    await $({ cwd: folder })`tar --create --gzip --file database.tar.gz vulnerability.db`;
    return join(folder, "database.tar.gz");
  }
  return { run, database };
}
