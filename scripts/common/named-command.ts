/** The word of a command line that names the command, if only airlab's global flags come before it. */
export function namedCommand([first, ...rest]: string[]): string | undefined {
  if (first === "--lab" || first === "--workspace") return namedCommand(rest.slice(1));
  return first && /^--(json$|lab=|workspace=)/.test(first) ? namedCommand(rest) : first;
}
