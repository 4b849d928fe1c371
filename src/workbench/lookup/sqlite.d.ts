// The lab's Node has this module. The host's, whose types the project uses, does not.
declare module "node:sqlite" {
  type Value = string | number | bigint | null | Uint8Array;
  export class DatabaseSync {
    constructor(file: string);
    exec(sql: string): void;
    prepare(sql: string): {
      all(...values: Value[]): unknown[];
      run(...values: Value[]): { lastInsertRowid: number | bigint };
    };
    close(): void;
  }
}
