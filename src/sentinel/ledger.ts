import type { NetworkAttempt } from "../shared/traffic/snapshot.ts";

export type Try = Omit<NetworkAttempt, "count" | "first" | "last" | "bursts">;

export const MAX_ATTEMPTS = 1000;
const MAX_BURSTS = 32;
const MAX_DETAIL = 60;

/** Folds tries into a table of bounded size, without losing count of any. */
export class Ledger {
  overflow = 0;
  private readonly rows = new Map<string, Required<Pick<NetworkAttempt, "bursts">> & NetworkAttempt>();

  constructor(private readonly onNew: (attempt: NetworkAttempt) => void) {}

  get attempts(): NetworkAttempt[] {
    return [...this.rows.values()];
  }

  record(found: Try, time: number): void {
    let entry = found;
    if (this.rows.size >= MAX_ATTEMPTS && !this.rows.has(keyOf(found))) {
      this.overflow += 1;
      entry = { protocol: found.protocol, unnamed: `only the first ${MAX_ATTEMPTS} distinct attempts are listed` };
    }
    const key = keyOf(entry);
    const row = this.rows.get(key);
    if (!row) {
      const attempt = { ...entry, count: 1, first: time, last: time };
      this.rows.set(key, { ...attempt, bursts: [[time, 1]] });
      this.onNew(attempt);
      return;
    }
    row.count += 1;
    row.first = Math.min(row.first, time);
    row.last = Math.max(row.last, time);
    const details = row.detail?.split(", ") ?? [];
    if (entry.detail && !details.includes(entry.detail) && (row.detail?.length ?? 0) < MAX_DETAIL) {
      row.detail = [...details, entry.detail].sort().join(", ");
    }
    addBurst(row.bursts, time);
  }
}

/** Without the detail, so that the A and AAAA queries of one look-up are one attempt. */
function keyOf({ protocol, host, address, port, process, command, container, unnamed }: Try): string {
  return JSON.stringify([protocol, host, address, port, process, command, container, unnamed]);
}

/** When the list is full, the two bursts nearest in time become one, so a late repeat keeps its own time. */
function addBurst(bursts: [number, number][], time: number): void {
  const before = bursts.findLastIndex(([start]) => start <= time);
  const same = bursts[before];
  if (same?.[0] === time) same[1] += 1;
  else bursts.splice(before + 1, 0, [time, 1]);
  if (bursts.length <= MAX_BURSTS) return;
  const gaps = bursts.map(([start], index) => (bursts[index + 1]?.[0] ?? Number.POSITIVE_INFINITY) - start);
  const nearest = gaps.indexOf(Math.min(...gaps));
  const [kept, merged] = [bursts[nearest], bursts.splice(nearest + 1, 1)[0]];
  if (kept && merged) kept[1] += merged[1];
}
