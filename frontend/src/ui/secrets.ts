/**
 * Masks passwords and keys in a draft, before the browser stores it.
 * The server's `readers/redact.py` cannot be asked, because a draft matters most once the session has ended.
 */
const MASK = "***";
const WORD = String.raw`(?:password|passwd|passphrase|pwd|secret|token|credentials?|authorization|signature|[._-]pass\b|aws_key_id|(?:api|access|account|secret|private|master|encryption|symmetric|sas)[._-]?key(?:[._-]?id)?)`;
const KEY = String.raw`(?:${WORD}|(?:account\.key|\.sas|client\.secret)\.[\w.-]{0,200})`;
// A column that a query selects or compares is no setting, whatever its name.
const NO_COLUMN = String.raw`(?<!\b(?:where|and|or|not|on|when|having|qualify|select|iff?|iif|update\s+\S+\s+set)[\s(]+[\w."]{0,200})`;
// A string that is still being typed ends with its line.
const SINGLE = String.raw`'(?:(?:[^'\\]|''|\\.)*'|.*)`;
const DOUBLE = String.raw`"(?:[^"\\\n]|\\.)*"?`;

type Rule = [pattern: RegExp, shown: string];

/** `before` stays, and `shown` takes the place of `secret`. */
const rule = (before: string, secret: string, shown = MASK): Rule => [
  new RegExp(`(${before})(?:${secret})`, "gim"),
  shown,
];

/** In SQL, a bare word or one in double quotes is mostly a name, which these leave alone. */
const RULES: Rule[] = [
  rule(String.raw`://[^\s/:@'"]*:`, String.raw`[^\s/'"]+(?=@)`),
  rule(String.raw`jdbc:oracle:\w+:\w+/`, String.raw`[^\s@]+(?=@)`),
  rule(
    String.raw`[;?&'"](?:[\w.-]{0,99}${WORD}|sig)=`,
    String.raw`\{[^}]*\}|(?!%['"&]|[([])[^\s&;'"]+`,
  ),
  rule(String.raw`--[\w-]{0,99}${WORD}[ =]+|-D[\w.-]{0,99}${WORD}=`, String.raw`[^\s'"-][^\s'"]*`),
  rule(String.raw`\bBearer `, String.raw`[\w.~+/=-]{8,}`),
  rule(
    String.raw`${KEY}${NO_COLUMN}(?:['"]\]?\s*[=:]\s*|['"]\s+|\s*(?:=>?|:)\s*|\s+)N?`,
    SINGLE,
    `'${MASK}'`,
  ),
  rule(
    String.raw`${KEY}${NO_COLUMN}(?:"?\s*:|\s*=>?)\s*|[(,]\s*[\w.]{0,99}${WORD}\s+`,
    DOUBLE,
    `"${MASK}"`,
  ),
  rule(
    String.raw`\.(?:option|set|config)\(\s*['"][\w.-]{0,99}${KEY}['"]\s*,\s*`,
    `${SINGLE}|${DOUBLE}`,
    `"${MASK}"`,
  ),
  rule(
    String.raw`\bidentified\s+(?:with\s+\w+\s+)?by\s+`,
    `${SINGLE}|${DOUBLE}|[\\w$#]+`,
    `'${MASK}'`,
  ),
  rule(String.raw`\bpassword\s+`, String.raw`\$\$.*?(?:\$\$|$)`, `'${MASK}'`),
  // ClickHouse's table functions take credentials by position.
  rule(
    String.raw`\b(?:(?:s3|gcs)\s*\(\s*'[^']*'\s*,\s*'\w{16,}'\s*,|(?:mysql|postgresql|mongodb)\s*\((?:\s*'[^']*'\s*,){4})\s*`,
    SINGLE,
    `'${MASK}'`,
  ),
  rule(String.raw`\bset\s+(?:spark|fs|hive|dfs)\.[\w.-]*${KEY}\s*=\s*`, String.raw`[^\s;'"]+`),
  rule(
    String.raw`^[ \t]*(?:(?:\\set(?:env)?|:setvar|def(?:ine)?)[ \t]+\w{0,99}${WORD}\w*[ \t=]+|conn(?:ect)?[ \t]+[\w$#&]+/)`,
    String.raw`\S.*`,
  ),
  // YAML: a block, and then a value with no quotes.
  rule(
    String.raw`^([ \t]*)[\w.-]{0,200}${KEY}:[ \t]+`,
    String.raw`[|>].*(?:\n\2[ \t].*)*`,
    `"${MASK}"`,
  ),
  rule(String.raw`${KEY}:[ \t]+`, String.raw`[^\s'"[{][^\s,}]*(?=[ \t]*(?:$|[,}#]))`, `"${MASK}"`),
  rule("", "-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*-----)?"),
  rule(
    "",
    String.raw`\b(?:A[KS]IA[A-Z0-9]{16}\b|dapi[0-9a-f]{32}|gh[pousr]_\w{30,}|xox[abp]-[\w-]{10,})`,
  ),
];
const PROPERTY = rule(String.raw`^[ \t#]*[\w.-]{0,200}${KEY}[ \t=:]+`, String.raw`(?:.*\\\n)*\S.*`);

const masked = (text: string, [pattern, shown]: Rule) => text.replace(pattern, `$1${shown}`);

/** For SQL, YAML, JSON and prose. */
export const withoutSecrets = (text: string): string => RULES.reduce(masked, text);

/** For lines of `key value`, such as a Spark configuration. */
export const propertiesWithoutSecrets = (text: string): string =>
  masked(withoutSecrets(text), PROPERTY);

/** Restores the lines that the server has kept as they are, such as that of a column named `token`. */
export function exceptSaved(text: string, maskedText: string, saved: string): string {
  const [lines, hidden, known] = [
    text.split("\n"),
    maskedText.split("\n"),
    new Set(saved.split("\n")),
  ];
  if (lines.length !== hidden.length) return maskedText;
  return lines.map((line, at) => (known.has(line) ? line : hidden[at])).join("\n");
}
