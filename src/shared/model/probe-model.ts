/** The audit's model. Its name has a host of its own, so that it is never taken for a published one. */
export const PROBE_MODEL = "airlab.invalid/audit/probe:latest";

/** All that the model ever says. No character occurs twice, since each one decides the next. */
export const PROBE_ANSWER = "Pong+42";
