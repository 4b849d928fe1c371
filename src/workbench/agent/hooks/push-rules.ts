/** What has happened in a session since its user last wrote. */
export interface Course {
  agent: string;
  request: string;
  /** The model's latest words. */
  said: string;
  hasEdited: boolean;
  /** An abort, an error, or a question that the user dismissed. */
  wasStopped: boolean;
  /** A summary was made, and the model has not worked since. */
  wasCompacted: boolean;
  /** The state of the work at each push. */
  states: string[];
}

const READ_ONLY = ["plan", "reviewer", "explore"];
const isQuestion = (text: string): boolean => /[?？][\s*_`"')]{0,10}$/.test(text.trimEnd());

/** Why an idle session must be left alone, whatever its verdict. */
export function holdBack(course: Course): "stopped" | "compacted" | "question" | "read-only" | undefined {
  if (course.wasStopped) return "stopped";
  if (course.wasCompacted) return "compacted";
  // A user who asked something wants an answer, not a repair.
  if (isQuestion(course.said) || (isQuestion(course.request) && !course.hasEdited)) return "question";
  return READ_ONLY.includes(course.agent) ? "read-only" : undefined;
}
