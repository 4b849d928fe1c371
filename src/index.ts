// The library. docs/library.md describes it; what is exported here is public, and the rest of src/ is not.
export { type AuditOptions, audit } from "./audit/audit.ts";
export { type BundleOptions, makeBundle } from "./bundle/bundle.ts";
export { readKeys } from "./bundle/trust.ts";
export { type Verification, verifyBundle } from "./bundle/verify.ts";
export { initLab } from "./config/init.ts";
export { type Lab, openLab } from "./config/lab-file.ts";
export { AirlabError, Exit } from "./error.ts";
export { createJob, type Job } from "./job.ts";
export { type CheckOptions, checkTask } from "./judge/check.ts";
export { openSite, type Site } from "./lab/site.ts";
export type { ProgressEvent } from "./progress.ts";
export type { AuditReport } from "./report/schema.ts";
export { checkBuild } from "./setup/check-build.ts";
export { buildSite, fetchLab } from "./setup/provision.ts";
export type { CheckResult } from "./sim/result.ts";
