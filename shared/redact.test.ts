import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { redact, redactDeep } from './redact.ts';

const SECRET = 'Zq7xW3vK9mB2nR8tY5uL1pD4sF6gH0jA';

test.each([
  `key AIza${SECRET}abc`,
  `ya29.${SECRET}`,
  `1//0${SECRET}`,
  `GOCSPX-${SECRET}`,
  `ghp_${SECRET}`,
  `curl -H "Authorization: Bearer ${SECRET}" x`,
  `{"authorization":"Basic ${SECRET}=="}`,
  `sent bearer ${SECRET} twice`,
  `postgres://admin:${SECRET}@db/x`,
  `https://me:p@${SECRET}@host/x`,
  `DB_PASSWORD=${SECRET}`,
  `export AWS_SECRET_ACCESS_KEY="${SECRET}"`,
  `password: ${SECRET}`,
  `password = ${SECRET}`,
  `{"password": "two ${SECRET} words"}`,
  String.raw`{\"api_key\":\"${SECRET}\"}`,
  `mysql --password ${SECRET}`,
  `mysql -u root -p${SECRET} shop`,
  `tool --password "${SECRET}"`,
  `tool --api-key ${SECRET}`,
  `curl -s -u me:${SECRET} host`,
  `https://${SECRET}@host/repo.git`,
  `DB_PASS=${SECRET}`,
  `**Password:** ${SECRET}`,
  `\x1b[32mAIza${SECRET}`,
  String.raw`"one\nAIza${SECRET}"`,
  `{"password":"$uper${SECRET}"}`,
  `PASSWORD="new-${SECRET}"`,
  `password=%40${SECRET}`,
  String.raw`"-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG\n${SECRET}\n-----END PRIVATE KEY-----"`,
  `-----BEGIN RSA PRIVATE KEY-----\r\nProc-Type: 4,ENCRYPTED\r\n\r\nMIIEvQIBADANBgkqhkiG\r\n${SECRET}\r\n`,
  `https://host/?access_token=${SECRET}&x=1`,
  `-----BEGIN RSA PRIVATE KEY-----\n${SECRET}\n-----END RSA PRIVATE KEY-----`,
  `-----BEGIN OPENSSH PRIVATE KEY-----\n${SECRET}`,
])('masks %s', (text) => {
  expect(redact(text)).toContain('[redacted');
  expect(redact(text)).not.toContain(SECRET.slice(4, 14));
});

test.each([
  'function login(password: string) {}',
  'const token = tokens.next();',
  'if (password === other) return;',
  'PASSWORD=$DB_PASSWORD',
  'password = getpass()',
  'apiKey: process.env.KEY',
  'max_tokens=4096',
  'A PEM file starts with `-----BEGIN PRIVATE KEY-----`. To fix your bug, read on.',
  'tool --token $TOKEN --password --verbose',
  'mysql -h db -P3306 -p shop',
  'the bearer of bad news',
  'http://localhost:3000/a@b',
  'git@example.invalid:me/repo.git',
  'task-runner-for-long-running-operations',
])('leaves %s alone', (text) => {
  expect(redact(text)).toBe(text);
});

test("masks what is stored under a secret's name", () => {
  expect(redactDeep({ a: [{ apiKey: 'x', n: 1, note: 'PASSWORD=y' }] })).toEqual({
    a: [{ apiKey: '[redacted]', n: 1, note: 'PASSWORD=[redacted]' }],
  });
});

test('redacting again changes nothing', async () => {
  const piece = fc.constantFrom(
    'password',
    'token',
    '=',
    ': ',
    '"',
    "'",
    ' ',
    '\n',
    '://',
    '@',
    'AIza',
    'Bearer ',
    SECRET,
    'x',
  );
  await fc.assert(
    fc.property(fc.array(piece, { size: 'medium' }), (pieces) => {
      const once = redact(pieces.join(''));
      expect(redact(once).includes(SECRET)).toBe(once.includes(SECRET));
    }),
  );
});

test.each(['a', '://a:', 'password=" ', 'bearer ', '-----BEGIN ', 'secret: ', ' '])(
  'gets through 2 MB of %j',
  (unit) => {
    expect(redact(`${unit.repeat(2e6 / unit.length)}\nAIza${SECRET}`)).not.toContain(SECRET);
  },
);
