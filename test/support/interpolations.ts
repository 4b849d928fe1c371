/** With FULL=v and EMPTY set to nothing: a text, and what it gives unless it is an error. `%` stands for a dollar sign. */
export const INTERPOLATIONS = [
  ["%FULL/%UNSET/%FULL_X.%FULL", "v//.v"],
  ["%{FULL}x %%FULL %%{FULL}", "vx %FULL %{FULL}"],
  ["%{EMPTY:-a} %{EMPTY-a} %{UNSET-a} %{FULL:-a}", "a  a v"],
  ["%{EMPTY:+a} %{EMPTY+a} %{UNSET+a} %{FULL:+a}", " a  a"],
  ["%{FULL:?no}%{EMPTY?no}", "v"],
  ["%{UNSET:-%{EMPTY:-%FULL}/b}/c", "v/b/c"],
  ["5% %1 %", "5% %1 %"],
  ["%{EMPTY:?no}"],
  ["%{UNSET?}"],
  ["%{FULL"],
  ["%{FULL/a/b}"],
  ["%{}"],
].map(([text, gives]) => [text.replaceAll("%", "$$"), gives?.replaceAll("%", "$$")]);
