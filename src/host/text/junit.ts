import { type Markup, markup } from "./markup.ts";

export interface JunitCase {
  name: string;
  result: "passed" | "failure" | "error" | "skipped";
  text: string;
  milliseconds?: number;
}

export function junitSuite(name: string, classname: string, cases: JunitCase[]): Markup | undefined {
  if (cases.length === 0) return undefined;
  const count = (wanted: JunitCase["result"]): number => cases.filter(({ result }) => result === wanted).length;
  const rows = cases.map(({ name, result, text, milliseconds = 0 }) => {
    const body =
      result === "passed" ? markup`<system-out>${text}</system-out>` : markup`<${result} message="${text}"/>`;
    return markup`    <testcase classname="${classname}" name="${name}" time="${milliseconds / 1000}">${body}</testcase>\n`;
  });
  return markup`  <testsuite name="${name}" tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}" skipped="${count("skipped")}">
${rows}  </testsuite>\n`;
}

export function junitFile(name: string, seconds: number, suites: (Markup | undefined)[]): string {
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="${name}" time="${seconds}">
${suites}</testsuites>
`.source;
}
