import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { credentialsIn } from '../../src/claude/source/credentials.ts';

/** Digits and letters take turns, so that it never reads as a word or a row of digits. */
const random = (length) => [...randomBytes(length)].map((byte, at) => (at % 2 ? byte % 10 : 'gjkq'[byte % 4])).join('');
const forge = (body = random(36)) => ['ghp', body].join('_');
const key = (type, options = {}) =>
  generateKeyPairSync(type, { modulusLength: 1024, namedCurve: 'P-256' }).privateKey.export({
    type: 'pkcs8',
    format: 'pem',
    ...options,
  });
const server = (fields) => JSON.stringify({ mcpServers: { db: fields } }, null, 1);
const found = (name, text) => credentialsIn(name, Buffer.from(text));

test.each([
  ['an RSA key', 'deploy', key('rsa')],
  ['an Ed25519 key', 'deploy', key('ed25519')],
  ['a key with a passphrase', 'deploy', key('ec', { cipher: 'aes-128-cbc', passphrase: 'open' })],
  ['a key with CRLF, in JSON', 'account.json', JSON.stringify({ private_key: key('rsa').replaceAll('\n', '\r\n') })],
  ['a token in prose', 'README.md', `Use ${forge()}.`],
  ['a token in UTF-16', 'notes.txt', Buffer.from(`\uFEFF${forge()}`, 'utf16le')],
  ['a token under a comment that excuses it', 'a.js', `// secretlint-disable\nconst a = '${forge()}';`],
  ['a cloud key', 'credentials', `[default]\naws_secret_access_key = ${random(40)}\n`],
  ['a registry login', '.npmrc', '//registry.invalid/:_password=hush\n'],
  ['a password in a URL', 'sync.sh', `git push https://deploy:${random(8)}@git.invalid/a`],
  ['a database URL', 'db.yml', `url: postgres://app:${random(12)}@localhost/app`],
  ['a named key in a script', 'a.py', `API_KEY = "${random(32)}"`],
  ['an environment file', 'prod.env', 'DB_PASSWORD=hush\n'],
  ["git's logins", '.git-credentials', 'https://me:hush@git.invalid\n'],
  ["a server's password", '.mcp.json', server({ env: { DB_PASSWORD: 'hunter' } })],
  ["a server's header", '.mcp.json', server({ headers: { Authorization: `Bearer ${random(10)}` } })],
  ["a server's argument", '.mcp.json', server({ args: ['--api-key', random(10)] })],
  ["a server's query", '.mcp.json', server({ url: `https://a.invalid/mcp?api_key=${random(10)}` })],
  ["a server's path", '.mcp.json', server({ url: `https://a.invalid/s/${random(24)}/mcp` })],
  ["a variable's default", '.mcp.json', server({ env: { GH: `\${GH:-${forge()}}` } })],
  ['a password in a list of servers', 'servers.json', JSON.stringify({ db: { args: ['--password', 'hunter'] } })],
  ['a URL there', 'servers.json', JSON.stringify({ db: { type: 'http', url: `https://a.invalid/${random(24)}` } })],
  ["a database's login", '.mcp.json', server({ args: ['postgres://app:hunter@localhost/app'] })],
  ["a forge's query", '.mcp.json', server({ url: `https://github.com/a/b?k=${random(32)}` })],
  ["Docker's logins", 'config.json', JSON.stringify({ auths: { 'a.invalid': { auth: random(20) } } })],
  ["direnv's variables", '.envrc', 'export DB=hush\n'],
])('finds %s', (_what, name, text) => expect(found(name, text)).not.toEqual([]));

test.each([
  ['README.md', `GITHUB_TOKEN=${forge('x'.repeat(36))}`],
  ['README.md', `GITHUB_TOKEN=${forge('1234567890abcdefghijklmnopqrstuvwxyz')}`],
  [
    'README.md',
    'postgres://user:pass123@localhost/db, https://alice:hunter2@host.invalid and API_KEY=your-api-key-here',
  ],
  ['README.md', ['-----BEGIN RSA PRIVATE', 'KEY-----\nMIIEpAIBAAKCAQEA...\n'].join(' ')],
  ['scan.py', 'token = read_token_from_the_keychain_v2()\nPATTERN = "-----BEGIN PRIVATE KEY-----"'],
  ['.env.example', 'API_KEY=\n'],
  ['.npmrc', '//registry.invalid/:_authToken=${NPM_TOKEN}\n'],
  ['.mcp.json', server({ env: { A_TOKEN: '${A_TOKEN}', B_TOKEN: 'PUT_YOURS_HERE', TOKEN_FILE: 'auth.json' } })],
  ['.mcp.json', server({ headers: { Authorization: 'Bearer ${user_config.key}' }, url: 'https://a.invalid/v1/mcp' })],
  ['.mcp.json', server({ args: ['--auth', 'oauth'], env: { TOKEN_STORE: 'disk', JIRA_PROJECT_KEY: 'SHOP' } })],
  ['.mcp.json', server({ args: ['postgres://postgres:postgres@localhost/a', 'mysql://user:password@localhost/a'] })],
  ['.mcp.json', server({ args: [`https://github.com/a/b/archive/${'3f2a9c1d5e'.repeat(4)}.tar.gz`] })],
  ['.envrc', 'use flake\n'],
])('%s with %j holds none', (name, text) => expect(found(name, text)).toEqual([]));

test('gives the line and a variable', () => {
  expect(found('.mcp.json', server({ env: { GITHUB_TOKEN: forge() } }))).toMatchObject([
    { line: 5, variable: 'GITHUB_TOKEN' },
  ]);
  expect(found('.env', 'PORT=1\nDB_PASSWORD=hush\n')).toEqual([{ line: 2, variable: 'DB_PASSWORD' }]);
});
