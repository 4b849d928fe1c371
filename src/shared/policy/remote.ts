export function isLoopbackUrl(url: unknown): boolean {
  if (typeof url !== "string" || !URL.canParse(url)) return false;
  const { protocol, hostname } = new URL(url);
  return /^https?:$/.test(protocol) && ["127.0.0.1", "localhost", "[::1]"].includes(hostname);
}

export const isRemoteUrl = (text: string): boolean => /^https?:\/\//i.test(text) && !isLoopbackUrl(text);
export const isRemoteServer = (server: { url?: unknown }): boolean => "url" in server && !isLoopbackUrl(server.url);
