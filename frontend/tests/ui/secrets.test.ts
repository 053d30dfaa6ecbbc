import assert from "node:assert/strict";
import { test } from "node:test";
import { exceptSaved, propertiesWithoutSecrets, withoutSecrets } from "../../src/ui/secrets";

const WITH_SECRETS = [
  "CREATE USER ana PASSWORD 'hunter2'",
  "CREATE USER ana PASSWORD 'hunter2",
  "CREATE LOGIN ana WITH PASSWORD = N'hunter2'",
  "CREATE ROLE ana PASSWORD $$hunter2$$",
  "CREATE USER ana IDENTIFIED BY hunter2",
  "COPY t FROM 's3://b' CREDENTIALS 'aws_access_key_id=a;aws_secret_access_key=hunter2'",
  "COPY INTO t FROM @s CREDENTIALS = (AWS_SECRET_KEY='hunter2')",
  "CREATE TABLE t WITH ('password' = 'hunter2')",
  'CREATE TABLE t USING jdbc OPTIONS (user "a", password "hunter2")',
  "SELECT * FROM mysql('h:3306', 'd', 't', 'u', 'hunter2')",
  "SELECT * FROM OPENROWSET('x', 'Server=h;Pwd=hunter2;', 'q')",
  "SET fs.s3a.secret.key=hunter2;",
  "\\set db_password hunter2",
  "connect scott/hunter2",
  "url: postgresql://ana:hunter2@db/shop",
  "url: https://a.blob.core.windows.net/c?sv=1&sig=hunter2",
  "options:\n  password: hunter2\n  user: ana",
  "options:\n  private_key: |\n    hunter2\n  user: ana",
  '{"options": {"apiKey": "hunter2"}}',
  '.option("password", "hunter2")',
];

test("a secret is masked, and masking again changes nothing", () => {
  for (const text of WITH_SECRETS) {
    const masked = withoutSecrets(text);
    assert.ok(!masked.includes("hunter2"), masked);
    assert.equal(withoutSecrets(masked), masked);
  }
});

test("columns that are named like secrets stay", () => {
  const sql = `SELECT "token", "b", password, secret AS s, 'token' AS kind, token::text, ['token', 'id']
    FROM a JOIN b ON a.token=b.token AND
    a.password = b.password;
    UPDATE a SET a.token = b.token`;
  assert.equal(withoutSecrets(sql), sql);
});

test("a property with a secret's name loses its value", () => {
  const text = "a.keyPassword hunter2\nfs.azure.account.key.x.net = a b\nspark.cores 4\n";
  const masked = "a.keyPassword ***\nfs.azure.account.key.x.net = ***\nspark.cores 4\n";
  assert.equal(propertiesWithoutSecrets(text), masked);
});

test("a line that is already saved stays", () => {
  const text = "token: mean\npassword: hunter2";
  assert.equal(
    exceptSaved(text, withoutSecrets(text), "token: mean"),
    'token: mean\npassword: "***"',
  );
});

test("ordinary queries and prose stay", () => {
  for (const text of [
    "SELECT * FROM t WHERE key_id = 'k1'",
    "INSERT INTO u SELECT * FROM t WHERE t.token = 'the' AND (signature = 'f(x)' OR\n password = '')",
    `SELECT CASE WHEN is_secret = 'Y' THEN 1 END, IFF(token = 'a', 1, 0) FROM t WHERE "token" = 'b'`,
    'SELECT * FROM t WHERE api_key = "none"',
    "UPDATE keys SET key_id = 'k2', other = 1; UPDATE t SET token = 'spent'",
    "SELECT regexp_extract(url, '[?&]token=([a-z]+)') FROM t WHERE url LIKE '%?token=%'",
    "-- token: one word of a sentence",
  ])
    assert.equal(withoutSecrets(text), text);
  for (const text of [
    "ALTER USER ana SET PASSWORD = 'hunter2'",
    "CREATE STAGE s CREDENTIALS = (AWS_KEY_ID = 'hunter2')",
  ])
    assert.ok(!withoutSecrets(text).includes("hunter2"), text);
});
