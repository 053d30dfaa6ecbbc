const keyOf = (line: string) => line.trim().split(/[\s=:]/, 1)[0] ?? "";

/** By key, each property in one spelling, so that `a = 1` equals `a 1`. */
function propertiesOf(text: string): Map<string, string> {
  const lines = text.split("\n").filter((line) => line.trim());
  return new Map(lines.map((line) => [keyOf(line), line.trim().replace(/\s*[\s=:]\s*/, " ")]));
}

/** `mine`, with the changes from `before` to `after` in each property that `mine` left alone. */
export function mergeProperties(mine: string, before: string, after: string): string {
  const [own, old, now] = [propertiesOf(mine), propertiesOf(before), propertiesOf(after)];
  const isTheirs = (key: string) => own.get(key) === old.get(key) && now.get(key) !== old.get(key);
  const kept = mine
    .trimEnd()
    .split("\n")
    .filter((line) => !isTheirs(keyOf(line)));
  const taken = [...now].filter(([key]) => isTheirs(key)).map(([, line]) => line);
  return `${[...kept, ...taken].join("\n").trim()}\n`;
}
