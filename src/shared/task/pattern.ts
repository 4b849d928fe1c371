const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/**
 * A task's `pass` or `fail` pattern: it matches as plain text, and as a regular expression if it is one.
 * A bracketed word is only text, because as a class "[PASS]" would match "FAIL".
 */
export function compilePattern(typed: string): RegExp {
  const expression = typed.replace(/(?<!\\)\[[A-Za-z_ ]*[A-Za-z]{2}[A-Za-z_ ]*\]/g, literal);
  try {
    return new RegExp(`${literal(typed)}|${new RegExp(expression).source}`, "m");
  } catch {
    return new RegExp(literal(typed));
  }
}
