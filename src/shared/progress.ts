/** What src/ reports while it works. Only scripts/ prints. */
export type ProgressEvent =
  | { type: "step"; text: string }
  | { type: "notice"; text: string }
  /** `text` has the numbers. It comes often, and only the latest matters. */
  | { type: "count"; text: string; done: number; total: number }
  | { type: "bytes"; text: string; done: number; total: number };

export type Progress = (event: ProgressEvent) => void;
