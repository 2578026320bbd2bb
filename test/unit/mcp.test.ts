import { expect, test } from 'vitest';
import { expandVariables } from '../../src/claude/rules/variables.ts';
import { converted, entry, setting } from '../support/convert.ts';

const server = (name, transport, rest = {}) => entry('mcp', name, '.mcp.json', { name, transport, rest });
const stdio = (line, env = {}) => ({ type: 'stdio', command: line.split(' ')[0], args: line.split(' ').slice(1), env });
const http = (headers = {}, url = 'https://example.invalid/mcp') => ({ type: 'http', url, headers });
const one = (transport, rest, options) => converted({ servers: [server('db', transport, rest)] }, options);

test.each([
  ['${A}', 'a'],
  ['${A:-x}/${UNSET:-x:-y}', 'a/x:-y'],
  ['${EMPTY:-x}', ''],
  ['${UNSET} $A ${A-x} ${env:A}', '${UNSET} $A ${A-x} ${env:A}'],
  ['${ODD}', '$& ${A}'],
  ['${UNSET:-${A}}', '${A}'],
])('%s expands to %j', (text, expanded) => {
  const values = new Map(Object.entries({ A: 'a', EMPTY: '', ODD: '$& ${A}' }));
  expect(expandVariables(text, (name) => values.get(name))).toBe(expanded);
});

test.each([
  ['npx -y @acme/server@1.2.0', 'native'],
  ['docker run -i ghcr.io/acme/server', 'native'],
  ['uvx server --url=https://example.invalid/a /srv/data', 'native'],
  ['npx server .', 'wrapped'],
  ['uvx server --db=data.sqlite', 'wrapped'],
  ['bin/server', 'wrapped'],
  ['/usr/bin/python3 -m server', 'wrapped'],
  ['server ${MODE}', 'wrapped'],
])('%s is %s', (line, outcome) => {
  const { items, outputs } = one(stdio(line));
  expect(items[0].outcome).toBe(outcome);
  expect(outputs.some(({ content }) => content === 'LAUNCHER')).toBe(outcome === 'wrapped');
});

test('variables are forwarded by name, and no part of a literal value is', () => {
  const { keys } = one(stdio('docker run -e NAMED -e SET=1 $SHELLS', { A: '${KEY:-x}', B: 'pa$SWORD' }));
  expect(keys['mcp_servers.db'].env_vars.slice(0, 4)).toEqual(['KEY', 'NAMED', 'SHELLS', 'HTTPS_PROXY']);
});

test("a plugin's option can come from the environment", () => {
  const { keys } = one(stdio('${CLAUDE_PLUGIN_ROOT}/x', { KEY: '${user_config.api-key}' }));
  expect(keys['mcp_servers.db'].env_vars.slice(0, 2)).toEqual(['CLAUDE_PLUGIN_OPTION_API_KEY', 'HTTPS_PROXY']);
});

test("headers take Codex's own keys", () => {
  expect(one(http({ authorization: 'Bearer ${TOKEN}', 'X-Key': '${KEY}', 'X-Team': 'shop' })).keys).toEqual({
    'mcp_servers.db': {
      url: 'https://example.invalid/mcp',
      tool_timeout_sec: 100_000,
      bearer_token_env_var: 'TOKEN',
      env_http_headers: { 'X-Key': 'KEY' },
      http_headers: { 'X-Team': 'shop' },
    },
  });
});

test.each([
  [http({ 'X-Key': '${KEY:-}' }), {}, 'wrapped'],
  [http(), { alwaysAllow: [], description: 'x' }, 'native mcp-sign-in mcp-keys-dropped'],
  [http({}, '${URL}'), {}, 'partial mcp-bridged'],
  [http({}, '${URL}'), { oauth: {} }, 'manual mcp-oauth-bridged'],
  [{ ...http(), type: 'sse' }, {}, 'partial mcp-sse-relayed'],
  [{ ...http({ 'X-Key': 'k' }), type: 'sse' }, {}, 'wrapped'],
  [{ ...http(), type: 'sse' }, { oauth: {} }, 'manual mcp-sse'],
  [{ ...http(), type: 'ws' }, {}, 'manual mcp-websocket'],
])('%j with %j is %s', (transport, rest, claim) => {
  expect(one(transport, rest).claims).toEqual([claim]);
});

test.each([
  [stdio('node server.js'), ['LAUNCHER']],
  [http(), []],
  [http({}, '${URL}'), ['LAUNCHER', 'RELAY']],
])('%j ships %j', (transport, programs) => {
  const contents = one(transport).outputs.map(({ content }) => content);
  expect(contents.filter((content) => ['LAUNCHER', 'RELAY'].includes(content))).toEqual(programs);
});

test.each([
  [90_500, 91],
  [999, 100_000],
])('a timeout of %i ms gives Codex %i s', (timeout, seconds) => {
  expect(one(http(), { timeout }).keys['mcp_servers.db'].tool_timeout_sec).toBe(seconds);
});

test('an allow rule approves nothing', () => {
  const permissions = [entry('permission', 'a', 'settings.json', { list: 'allow', rule: 'mcp__db' })];
  const { keys } = converted({ servers: [server('db', http())], permissions });
  expect(keys).toEqual({ 'mcp_servers.db': { url: 'https://example.invalid/mcp', tool_timeout_sec: 100_000 } });
});

test('a server that the list of approved ones leaves out is pointed out', () => {
  const servers = [server('a', stdio('a')), server('b', stdio('b'))];
  const { claims } = converted({ servers, settings: [setting('enabledMcpjsonServers', ['a'])] });
  expect(claims.slice(0, 2)).toEqual(['native mcp-environment', 'native mcp-unapproved mcp-environment']);
});

test('names that Codex would refuse or confuse are changed', () => {
  const servers = ['a b', 'a.b', 'a-b', 'constructor'].map((name) => server(name, stdio('x')));
  const names = converted({ servers }).table.servers.map(({ codexName }) => codexName);
  expect(names).toEqual(['a_b', 'a_b-project', 'a-b-project-2', 'constructor']);
});

test("the user's own table is never written over", () => {
  const withOwn = (db) => one(stdio('x y'), {}, { existing: { config: { mcp_servers: { db } } } });
  expect(withOwn({ command: 'x', args: ['y'] })).toMatchObject({ claims: ['native mcp-already-there'], outputs: [] });
  expect(withOwn({ command: 'z' })).toMatchObject({ claims: ['native mcp-own-version'], outputs: [] });
  expect(withOwn({ command: 'x', args: ['${Y}'] }).claims).toEqual(['partial mcp-own-unexpanded']);
});

test.each([
  [http(), {}, 'db'],
  [http({ Authorization: 'Bearer private' }), {}, 'mcp::db'],
  [http({ 'X-Team': '${TEAM}' }), {}, 'mcp::db'],
  [http(), { headersHelper: '/bin/headers' }, 'mcp::db'],
  [stdio('x'), {}, 'mcp::db'],
  [http({ 'X-Team': 'shop' }), {}, 'db@user'],
  [http({ Authorization: 'Bearer private' }), { oauth: {} }, 'db@user'],
  [http(), { oauth: { clientId: 'id' } }, 'db@user'],
])('the user server %j with %j has the key %s, whatever the project has', (transport, rest, key) => {
  for (const before of [{}, { project: one(http({}, 'https://other.invalid')) }])
    expect(Object.keys(one(transport, rest, { scope: 'user', before }).keys)).toEqual([
      `mcp_servers.${key}`,
      'mcp_servers.cc2codex',
    ]);
});

test("a user's plain URL leaves its key to a project's stdio server, and no project gets a key of the home", () => {
  const before = { project: one(stdio('x')) };
  expect(one(http(), {}, { scope: 'user', before })).toMatchObject({
    keys: { 'mcp_servers.db@user': {} },
    yielded: ['mcp/db'],
  });
  const servers = ['mcp::a', 'b@user'].map((name) => server(name, http()));
  expect(converted({ servers }).table.servers.map(({ codexName }) => codexName)).toEqual(['mcp__a', 'b_user']);
});

test.each([
  [{ url: 'https://mine.invalid', bearer_token_env_var: 'T' }, http(), http({}, 'https://mine.invalid')],
  [{ command: 'mine', env: { KEY: 'k' } }, stdio('theirs'), stdio('mine')],
])("the hand-written %j is not let through to a project's other server", (db, other, same) => {
  const beside = (transport) => () =>
    converted(
      {},
      { scope: 'user', existing: { config: { mcp_servers: { db } } }, before: { project: one(transport) } },
    );
  expect(beside(other)).toThrow(/credentials/);
  expect(beside(same)).not.toThrow();
});

test.each(['user', 'local'])('a literal value of a %s server is only in private output', (scope) => {
  const { outputs } = one(stdio('x', { KEY: 'literal-value' }), {}, { scope });
  const holders = outputs.filter((output) => JSON.stringify(output).includes('literal-value'));
  expect(holders.map(({ isPrivate }) => isPrivate)).toEqual([true]);
});
