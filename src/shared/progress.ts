/** What src/ reports while it works. Only scripts/ prints. */
export type ProgressEvent =
  | { type: "step"; text: string }
  | { type: "notice"; text: string }
  | { type: "bytes"; text: string; done: number; total: number };

export type Progress = (event: ProgressEvent) => void;
