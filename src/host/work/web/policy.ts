import { createHash } from "node:crypto";

/** No popup, no download and no way to steer the window, so a link leads nowhere. */
export const SANDBOX = "allow-scripts allow-same-origin allow-forms allow-modals";

const ALWAYS = {
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  // The name of a host can carry a secret, and a content security policy does not stop its lookup.
  "x-dns-prefetch-control": "off",
  "connection-allowlist": "(response-origin)",
  "cross-origin-resource-policy": "same-origin",
  "cross-origin-opener-policy": "same-origin",
  "permissions-policy": "camera=(), microphone=(), geolocation=(), display-capture=()",
  "cache-control": "no-store",
};

const headersWith = (...policy: string[]): Record<string, string> => ({
  ...ALWAYS,
  "content-security-policy": ["default-src 'none'", "base-uri 'none'", "form-action 'none'", ...policy].join("; "),
});

/** For whatever comes from the lab, and for refusals. */
export const DATA_HEADERS = headersWith("frame-ancestors 'none'", "sandbox");

/** No policy of a page limits where that page may go, but this one limits where the frame in it may. */
export const FRAME_HEADERS = headersWith(
  "frame-ancestors 'none'",
  "frame-src 'self'",
  "img-src 'self'",
  "style-src 'unsafe-inline'",
);

/** For the image's own files. `index` is OpenCode's page, which has a script in it. */
export function pageHeaders(index: string): Record<string, string> {
  const inline = [...index.matchAll(/<script\b(?![^>]*\bsrc=)[^>]*>(.*?)<\/script>/gs)].map(
    ([, script = ""]) => `'sha256-${createHash("sha256").update(script).digest("base64")}'`,
  );
  return headersWith(
    `script-src 'self' 'wasm-unsafe-eval' ${inline.join(" ")}`,
    "style-src 'self' 'unsafe-inline'",
    ...["img", "font", "media", "connect"].map((kind) => `${kind}-src 'self' data: blob:`),
    "manifest-src 'self'",
    "frame-ancestors 'self'",
    `sandbox ${SANDBOX}`,
  );
}
