import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type * as sqlite from "node:sqlite";
import type { DocumentText, Passage } from "./passages.ts";
import { termsOf } from "./terms.ts";

export interface IndexedPassage extends Passage {
  id: number;
  /** The hash of its document. */
  document: string;
}

const TABLES = `
  create table if not exists files (path text primary key, stamp text, document text);
  create table if not exists documents (hash text primary key, why text);
  create table if not exists passages (id integer primary key autoincrement, document text, at integer, heading text, text text);
  create index if not exists by_document on passages (document);
  create table if not exists vectors (id integer, model text, vector blob, primary key (id, model));
  create virtual table if not exists terms using fts5 (
    heading, text, content = '', contentless_delete = 1, tokenize = "porter unicode61 remove_diacritics 0 tokenchars '_'");
  create temp table chosen (hash text primary key);`;
const CHOSEN = "document in (select hash from chosen)";
/** How much more a word counts in a heading. */
const HEADING_WEIGHT = 3;

/** SQLite's full-text index of passages. A document is known by its content, so a copy or a move costs nothing. */
export class PassageIndex {
  readonly #db: sqlite.DatabaseSync;

  /** It is only a cache, so one that is damaged is made anew. */
  static open(file: string): PassageIndex {
    mkdirSync(dirname(file), { recursive: true });
    try {
      return new PassageIndex(file);
    } catch (error) {
      if (!/not a database|malformed/.test(`${error}`)) throw error;
      rmSync(file);
      return new PassageIndex(file);
    }
  }

  private constructor(file: string) {
    const { DatabaseSync } = process.getBuiltinModule("node:sqlite") as typeof sqlite;
    this.#db = new DatabaseSync(file);
    this.#db.exec(`pragma busy_timeout = 120000; pragma synchronous = off; pragma temp_store = memory; ${TABLES}`);
  }

  files(): Map<string, { stamp: string; document: string }> {
    const rows = this.#all<{ path: string; stamp: string; document: string }>("select * from files");
    return new Map(rows.map(({ path, ...file }) => [path, file]));
  }

  has(document: string): boolean {
    return this.#all("select 1 from documents where hash = ?", document).length > 0;
  }

  /** `text` may be left out if the index has that document. */
  put(path: string, stamp: string, document: string, text?: DocumentText): void {
    this.#change(() => {
      this.#run("insert or replace into files values (?, ?, ?)", path, stamp, document);
      if (!text || this.has(document)) return;
      this.#run("insert into documents values (?, ?)", document, text.why ?? null);
      const [add, index] = [
        this.#db.prepare("insert into passages (document, at, heading, text) values (?, ?, ?, ?)"),
        this.#db.prepare("insert into terms (rowid, heading, text) values (?, ?, ?)"),
      ];
      for (const { at, heading, text: words } of text.passages) {
        const { lastInsertRowid } = add.run(document, at, heading, words);
        index.run(lastInsertRowid, termsOf(heading).join(" "), termsOf(words).join(" "));
      }
    });
  }

  /** Forgets these files, and each document that no file has any more. */
  drop(paths: string[]): void {
    const stale = "select id from passages where document not in (select document from files)";
    this.#change(() => {
      for (const path of paths) this.#run("delete from files where path = ?", path);
      this.#db.exec(`delete from terms where rowid in (${stale}); delete from vectors where id in (${stale});
        delete from passages where id in (${stale}); delete from documents where hash not in (select document from files)`);
    });
  }

  /** The methods below look only at these documents. Returns what is wrong with any of them. */
  choose(documents: string[]): Map<string, string> {
    this.#run("insert or ignore into chosen select value from json_each(?)", JSON.stringify(documents));
    const rows = this.#all<{ hash: string; why: string }>(
      "select * from documents natural join chosen where why not null",
    );
    return new Map(rows.map(({ hash, why }) => [hash, why]));
  }

  ids(): number[] {
    return this.#all<{ id: number }>(`select id from passages where ${CHOSEN}`).map(({ id }) => id);
  }

  /** The best first, by BM25. */
  matching(query: string, limit: number): { id: number; score: number }[] {
    const sql = `select id, -bm25(terms, ${HEADING_WEIGHT}, 1) as score from terms cross join passages on id = terms.rowid
      where terms match ? and ${CHOSEN} order by score desc, id limit ?`;
    return this.#all(sql, query, limit);
  }

  passage(id: number): IndexedPassage {
    return this.#all<IndexedPassage>("select * from passages where id = ?", id)[0] as IndexedPassage;
  }

  vectors(model: string): Map<number, Float32Array> {
    const sql = `select id, vector from vectors natural join passages where model = ? and ${CHOSEN}`;
    const rows = this.#all<{ id: number; vector: Uint8Array }>(sql, model);
    return new Map(rows.map(({ id, vector }) => [id, new Float32Array(vector.slice().buffer)]));
  }

  putVectors(model: string, vectors: [number, Float32Array][]): void {
    this.#change(() => {
      for (const [id, { buffer }] of vectors)
        this.#run("insert or replace into vectors values (?, ?, ?)", id, model, new Uint8Array(buffer));
    });
  }

  close(): void {
    this.#db.close();
  }

  #all<Row>(sql: string, ...values: (string | number)[]): Row[] {
    return this.#db.prepare(sql).all(...values) as Row[];
  }

  #run(sql: string, ...values: (string | number | null | Uint8Array)[]): void {
    this.#db.prepare(sql).run(...values);
  }

  #change(work: () => void): void {
    this.#db.exec("begin immediate");
    work();
    this.#db.exec("commit");
  }
}
