/** Takes the ARG lines out of a Dockerfile, and puts their values, or those given, where they are used. */
export function withArguments(dockerfile: string, given: Record<string, string>): string {
  const values = new Map<string, string>();
  return dockerfile
    .replace(/^ARG (\w+)(?:=(\S*))?\r?\n/gm, (_, name: string, usual = "") => {
      values.set(name, given[name] ?? usual);
      return "";
    })
    .replace(/\$\{(\w+)\}/g, (whole, name: string) => values.get(name) ?? whole);
}
