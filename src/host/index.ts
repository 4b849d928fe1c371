// The library. docs/library.md describes it; what is exported here is public, and the rest of src/ is not.

export type { CheckResult } from "../shared/check/result.ts";
export { AirlabError, Exit } from "../shared/error.ts";
export type { ProgressEvent } from "../shared/progress.ts";
export { audit } from "./audit/audit.ts";
export type { AuditOptions } from "./audit/options.ts";
export type { AuditReport } from "./audit/report/schema.ts";
export { createJob, type Job } from "./job.ts";
export { openSite, type Site } from "./lab/site.ts";
export { checkBuild } from "./provision/check-build.ts";
export { initLab } from "./provision/lab-file/init.ts";
export { type Lab, openLab } from "./provision/lab-file/lab-file.ts";
export { buildSite, fetchLab } from "./provision/provision.ts";
export { type BundleOptions, makeBundle } from "./transfer/bundle/bundle.ts";
export { readKeys } from "./transfer/bundle/trust.ts";
export { type Verification, verifyBundle } from "./transfer/bundle/verify.ts";
export { type CheckOptions, checkTask } from "./work/check/check.ts";
