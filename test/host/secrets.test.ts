// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are shell commands.
import { execFileSync } from 'node:child_process';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { redact, redactCommand, redactWords } from '../../src/host/secrets.js';

afterEach(() => vi.unstubAllEnvs());

// In each text, § stands for the secret.
const NAMED = [
  ...['--pass=§', '--passphrase §', '--password "§"', "--password='§'", '-password §', '--db-pw §', '--token\t§'],
  ...[
    '--secret-key=§',
    '--access-key §',
    '--apiKey §',
    '--client-secret \\\n  §',
    '-passin §',
    '-DAPI_KEY=§',
    '-DPASS=§',
  ],
  ...['DB_PASS=§ tool', 'password=§', 'PGPASSWORD=§;', 'MYSQL_PWD=§', 'SSHPASS=§', 'SECRET_KEY_BASE=§', 'API_KEY_2=§'],
  ...['-o user=me,password=§,uid=1', 'Server=a;Pwd=§;', "sh -c 'tool --pass=§' 'next'", 'spring.datasource.password=§'],
  ...['-H "Authorization: Bearer §"', "-H 'X-Api-Key: §' -v", '-H "PRIVATE-TOKEN:§"', '-H "Cookie: §"'],
  ...['> Authorization: Basic §\r\n', 'sent Authorization: Bearer § twice', 'password: §', 'a:\n  api_key: §\nb: 1'],
  ...['{"password": "§", "a": 1}', "{'client_secret':'§'}", '-d "{\\"token\\":\\"§\\"}"', 'aws_secret_access_key = §'],
  ...['["--password", "§"]', '<password>§</password>', 'const std::string password = "§";', 'password => "§"'],
  ...['"https://h.invalid/?token=§&page=2"', 'https://h.invalid/?a=1&api_key=§', 'https://me:§@h.invalid/a@b'],
  ...['redis://:§@h.invalid', 'curl -s -u me:§ h.invalid', 'curl --user "me:§" h.invalid', 'mysql -u root -p§ db'],
  ...['sshpass -p § ssh -p 22 h', 'zip -r -P § {archive} .', '7z a -p§ {archive}', 'docker login -u me -p §'],
];

describe.each(['s3cr3t-V4lue', 'xyzzy'])('the secret %s', (secret) => {
  test.each(NAMED)('is taken out of %j, and nothing else is', (text) => {
    expect(redact(text.replace('§', secret))).toBe(text.replace('§', '[redacted]'));
  });
});

test.each(['--key=§', 'KEY=§', '?sig=§', 'bad token: § (401)', 'tool -u me:§', 'Bearer §', 'TOKEN_FOR_CI=§'])(
  'after a name with other meanings, as in %j, only a value that looks generated is a secret',
  (text) => {
    expect(redact(text.replace('§', 'a81Fk2Lq'))).toBe(text.replace('§', '[redacted]'));
    expect(redact(text.replace('§', 'colour'))).toBe(text.replace('§', 'colour'));
  },
);

test.each([
  ['--password "two words" a', '--password "[redacted]" a'],
  ['"--password=two words" a', '"--password=[redacted]" a'],
  ['"--password=one --verbose"', '"--password=[redacted] --verbose"'],
  ['--password two\\ words a', '--password [redacted] a'],
  ["--password 'it'\\''s' a", '--password [redacted] a'],
  ["PASS=ab'c d'ef a", 'PASS=[redacted] a'],
  ['{"password": "a\\"b"}', '{"password": "[redacted]"}'],
  ['--password "cut short\nnext', '--password "[redacted]\nnext'],
  ["--password '$2b$10$abc'", "--password '[redacted]'"],
  ['https://me:p@ss@h.invalid', 'https://me:[redacted]@h.invalid'],
  ['SECRET_KEY=/Jalr+K7MDENG/bPxRfiCY', 'SECRET_KEY=[redacted]'],
  [`TOKEN=${'a1'.repeat(5000)} a`, 'TOKEN=[redacted] a'],
])('the whole of an awkward value goes: %#', (text, expected) => {
  expect(redact(text)).toBe(expected);
});

// They are put together here, so that no scanner takes this file for a leak.
const filler = (length: number): string => 'A1'.repeat(length).slice(0, length);
const pem = (edge: string): string => `-----${edge} OPENSSH ${'PRIVATE'} KEY-----`;

test.each([
  ...['ghp_', 'github_pat_', 'glpat-', 'xoxb-', 'sk_live_', 'sk-ant-', 'npm_', 'hf_'].map(
    (start) => start + filler(40),
  ),
  `AKIA${filler(16)}`,
  `AIza${filler(35)}`,
  `eyJ${filler(12)}.eyJ${filler(12)}.${filler(20)}`,
  `${pem('BEGIN')}\n${filler(64)}\n${filler(8)}==\n${pem('END')}`,
  `${pem('BEGIN')}\\n${filler(64)}\\n${filler(8)}`,
])('a well-known form needs no name: %#', (secret) => {
  expect(redact(`got (${secret}).`)).toBe('got ([redacted]).');
});

test.each([
  ...['sort --key=2 -k1,1', 'sort --key 2.1b,2.5n', 'tool --sort-key name', 'tool --key server1.pem', 'ffmpeg -pass 2'],
  ...['--password-file FILE', '--password-stdin a', '--passphrase-fd 0', '--token-url https://h.invalid/v2'],
  ...['--passthrough yes1234', '--pass-through abc123', '--bypass=abc123', '--no-password src', '--password --verbose'],
  ...[
    'KEY=$VAR',
    'TOKEN="${TOKEN:-none}"',
    '--password "$(cat file)"',
    'PASS=$(cat file)',
    'PASS=`cat file`',
    'PASS= a',
  ],
  ...['--secret {tree}', '--secret-key={state}/key', '--private-key ~/.ssh/id', '--credentials /etc/tool/login'],
  ...[
    '-H "Authorization: Bearer $TOKEN"',
    'https://me:$PASS@h.invalid',
    'ssh://git@h.invalid:22/a',
    '-passin env:PASS',
  ],
  ...['--user 1000:1000', 'run -u root:root', 'rsync -u host1:backup2/a .', 'mkdir -p a', 'tar -P -cf a', 'PWD=/a/B'],
  ...['PASS: test_links', '--password is required', "expected ';' before '}' token", 'unexpected token: else'],
  ...[
    'auto token = next(2);',
    '  token = words[12];',
    'if (password == other1)',
    'Token::parse2024()',
    'MAX_TOKENS=4096',
  ],
  ...['keyboard=us12345', '--author=me2024', 'monkey=abc123', `F:a:${'e3b0'.repeat(16)}`],
])('%j is left as it is', (text) => {
  expect(redact(text)).toBe(text);
  expect(redactCommand(text)).toEqual({ command: text, variables: [] });
});

describe('the environment', () => {
  test('a secret is replaced by its name wherever it stands, as is any variable that is printed', () => {
    vi.stubEnv('DEPLOY_TOKEN', 'hunter2hunter2');
    vi.stubEnv('HARMLESS_NAME', 'swordfish99');
    const text =
      'hunter2hunter2 HARMLESS_NAME=swordfish99 API_KEY=abc123 --password xyzzy https://me:plugh@example.org';
    const expected =
      '$DEPLOY_TOKEN HARMLESS_NAME=$HARMLESS_NAME API_KEY=[redacted] --password [redacted] https://me:[redacted]@example.org';
    expect([redact(text), redact(expected)]).toEqual([expected, expected]);
  });

  test('a secret is also found in raw bytes', () => {
    vi.stubEnv('MY_PASSWORD', 'größe-12');
    expect(redact(Buffer.from('a größe-12').toString('latin1'))).toBe('a $MY_PASSWORD');
  });

  test.each([
    ['DESKTOP_SESSION', 'ubuntu'],
    ['DESKTOP_SESSION', 'plasma5'],
    ['XDG_SESSION_TYPE', 'wayland'],
    ['SSH_AUTH_SOCK', '/tmp/ssh-XXk2/agent.77'],
    ['XAUTHORITY', '/run/user/1000/Xauthority'],
    ['GIT_AUTHOR_NAME', 'someone1'],
    ['GOOGLE_APPLICATION_CREDENTIALS', '/etc/login.json'],
    ['POSTGRES_PASSWORD', 'postgres'],
    ['API_TOKEN', 'a1'],
  ])('%s=%s changes no path', (name, value) => {
    vi.stubEnv(name, value);
    const command = `sh /home/${value}/list.sh ${value} {tree}`;
    expect([redact(command), redactCommand(command).command]).toEqual([command, command]);
  });

  test('a long word is hidden where it stands alone', () => {
    vi.stubEnv('MY_PASSWORD', 'production');
    expect(redact('bad login: production. See /srv/production/log')).toBe(
      'bad login: $MY_PASSWORD. See /srv/production/log',
    );
  });

  test('a commonplace password is still hidden after its name', () => {
    vi.stubEnv('POSTGRES_PASSWORD', 'postgres');
    expect(redact('-U postgres --password postgres')).toBe('-U postgres --password $POSTGRES_PASSWORD');
  });
});

test('a secret is taken out of a list of arguments, also when it is a word of its own', () => {
  const words = ['--password', 'two words', '--token=abc', '--key', '2', 'file'];
  expect(redactWords(words)).toEqual(['--password', '[redacted]', '--token=[redacted]', '--key', '2', 'file']);
});

describe('a command without its secrets', () => {
  const run = (command: string, env = {}) =>
    execFileSync('bash', ['-c', `show() { printf '<%s>' "$@"; }; ${command}`], { env, encoding: 'utf8' });

  test.each([
    ['show --pass=abc1 next', 'abc1'],
    ['show --pass "a  *b" next', 'a  *b'],
    ["show --pass 'a  \"$b' next", 'a  "$b'],
    ["show --pass 'it'\\''s' next", "it's"],
    ['show --pass a\\ \\ b next', 'a  b'],
    ['show -H "Authorization: Bearer abc1" "it\'s"', 'abc1'],
    ['show "it\'s" \'{"password": "a  b"}\'', 'a  b'],
    ['show "{\\"password\\": \\"a  b\\"}"', 'a  b'],
    ['show "$(show --pass \'a  b\')" next', 'a  b'],
    ['show "`show --pass abc1`" next', 'abc1'],
    ["show $'a\\'\\tpassword: 1 --pass=abc1 \\t'", 'abc1'],
    ['/bin/sh -c \'DB_PASS=abc1; echo "$DB_PASS"\'', 'abc1'],
    ['/bin/cat <<END\nit\'s\npassword: a  b\nEND\nshow --pass "a  b"', 'a  b'],
  ])('does the same once the variable is set: %s', (original, secret) => {
    const { command, variables } = redactCommand(original);
    expect(variables).toEqual(['SECRET_1']);
    expect(run(command, { SECRET_1: secret })).toBe(run(original));
    expect(run(command, { SECRET_1: 'other' })).toBe(run(original).replaceAll(secret, 'other'));
  });

  test('has one variable for each secret, which is its own if it came from the environment', () => {
    vi.stubEnv('DEPLOY_TOKEN', 'hunter2hunter2');
    expect(redactCommand("tool 'hunter2hunter2x' --pass one $SECRET_1 --token two --secret one {tree}")).toEqual({
      command: `tool ''"\${DEPLOY_TOKEN}"'x' --pass "\${SECRET_2}" $SECRET_1 --token "\${SECRET_3}" --secret "\${SECRET_2}" {tree}`,
      variables: ['DEPLOY_TOKEN', 'SECRET_2', 'SECRET_3'],
    });
  });
});

// A quadratic search would take minutes over any of these.
test.each([
  'a',
  'key=',
  'token="\\',
  '--pass ',
  'key: ',
  '://a:',
  'eyJ-',
  'curl ',
  "'pass=$",
  'Bearer a\\ ',
  pem('BEGIN'),
])('a secret is found after 256 KiB of %j', (piece) => {
  const hostile = piece.repeat(2 ** 18 / piece.length);
  expect(redact(`${hostile}!\n--password xyzzy`).slice(-21)).toBe('--password [redacted]');
});
