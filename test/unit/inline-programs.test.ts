import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inlineProgramOf } from '../../src/claude/rules/programs/launch.ts';
import { readProgram } from '../../src/claude/rules/programs/read.ts';
import { parseShell } from '../../src/claude/rules/shell/bash.ts';
import { refusal } from '../../src/runtime/guards/refusal.ts';
import { actionOf } from '../../src/runtime/tools/action.ts';
import { project } from '../support/project.ts';
import { listed, shellCall, toolEvent } from '../support/tool-event.ts';

const FILES = {
  'a.txt': 'old\n',
  'twice.txt': 'old old\n',
  'package.json': '{"version":"1"}\n',
  '.env': 'KEY=1\n',
  'src/b.ts': 'old\n',
  'src/c.ts': 'other\n',
  'src/deep/d.ts': 'old\n',
  'src/schema.sql': 'old\n',
  'app/[id]/e.ts': 'old\n',
};
const python = (...lines) =>
  `python3 - <<'PY'\nimport json, os, re, shutil, sys\nfrom pathlib import Path\n${lines.join('\n')}\nPY`;
const node = (...lines) =>
  `node - <<'JS'\nconst fs = require('fs'), path = require('node:path')\n${lines.join('\n')}\nJS`;
const REPLACE = "p = Path('a.txt'); p.write_text(p.read_text().replace('old', 'new'))";

/** Each call after the Bash call, as its name and the values of its input. */
function expectCalls(cases) {
  const box = project(FILES);
  const shown = ({ name, input }) => [name, ...Object.values(input).filter((value) => value !== false)].join('|');
  const callsOf = (command) => actionOf(toolEvent(box, shellCall(command))).calls.slice(1);
  const spelt = (call) => shown(call).replace(`${box.repo}/`, '').replace(box.home, '~');
  for (const [command, ...calls] of cases) expect.soft(callsOf(command).map(spelt), command).toEqual(calls);
}

test('a program is found however it is started', () => {
  const code = `open('n', 'w').write('x')`;
  const js = `require('fs').writeFileSync('n', 'x')`;
  expectCalls(
    [
      `python -c "${code}"`,
      `python3 -uB -W ignore -c "${code}"`,
      `python3.12 <<'E'\n${code}\nE`,
      `PYTHONPATH=. timeout 5 .venv/bin/python - <<E\n${code}\nE`,
      `f=n; python3 - <<E\nopen('$f', 'w').write('x')\nE`,
      `uv run --python 3.12 --with x python - <<'E'\n${code}\nE`,
      `uv run - <<'E'\n${code}\nE`,
      `poetry run python -c "${code}"`,
      `cat <<'E' | python3 -\n${code}\nE`,
      `echo "${code}" | python3`,
      `python3 <<< "${code}"`,
      `bash -lc "python3 - <<'E'\n${code}\nE"`,
      `python3 - <<'E'\r\n${code}\r\nE\r\n`,
      `python3 - n x <<'E'\nimport sys\n_, f, text = sys.argv\nopen(f, 'w').write(text)\nE`,
      `for f in n; do python3 -c "import sys; open(sys.argv[1], 'w').write('x')" "$f"; done`,
      `F=n python3 -c "import os; open(os.environ['F'], 'w').write('x')"`,
      `node -e "${js}"`,
      `node -p "${js}"`,
      `node -e "fs.writeFileSync(process.argv[1], 'x')" n`,
      `node - n <<'E'\nconst [file] = process.argv.slice(2);\nrequire('fs').writeFileSync(file, 'x')\nE`,
      `node --input-type=module <<'E'\nimport { writeFile as put } from 'node:fs/promises';\nawait put('n', 'x');\nE`,
      `node --input-type module -e "import * as f from 'fs'; await f.promises.writeFile('n', 'x')"`,
      `node -e "const { writeFileSync } = await import('node:fs'); writeFileSync('n', 'x')"`,
      `npx tsx -e "import fs from 'fs'; const f: string = 'n'; fs.writeFileSync(f, 'x')"`,
      `bun -e "await Bun.write('n', 'x')"`,
      `deno eval "await Deno.writeTextFile('n', 'x')"`,
      `deno run -A - <<'E'\nDeno.writeTextFileSync('n', 'x')\nE`,
      `ruby -e 'File.write("n", "x")'`,
      `ruby -e 'File.write ARGV[0], "x"' n`,
      `ruby -e 'File.open("n", "w") { |f| f.write "x" }'`,
      `ruby <<'E'\n["n"].each do |name|\n  File.open("#{name}", "w") do |f|\n    f.print("x")\n  end\nend\nE`,
      `perl -e 'open(my $f, ">", "n") or die $!; print $f "x"; close $f'`,
      `perl -e 'my $p = "n"; open F, ">$p" or die; print F "x";'`,
    ].map((command) => [command, 'Write|n|x']),
  );
  expectCalls([
    [`cd src && python3 -c "${code}"`, 'Write|src/n|x'],
    [`python3 tool.py <<'E'\n${code}\nE`],
    [`python3 -m json.tool <<'E'\n${code}\nE`],
    [`node --check <<'E'\n${js}\nE`],
    [`echo "${code}"`],
  ]);
});

test('a path is followed through names, joins, loops and helpers', () => {
  const edit = (path) => `Edit|${path}|old|new`;
  const helper = [
    'def edit(path: str, old, new="new") -> None:',
    '    p = Path(path)',
    '    s = p.read_text()',
    '    if old not in s:',
    '        raise SystemExit(f"no {old!r}")',
    '    p.write_text(s.replace(old, new, 1))',
  ];
  expectCalls([
    [python(REPLACE), edit('a.txt')],
    [
      python('files = {}', "files['n'] = 'o'; files['n'] = 'x'", 'for f in files: Path(f).write_text(files[f])'),
      'Write|n|x',
    ],
    [
      python('sub = lambda f, text: Path(f).write_text(text)', "for i in range(2): sub(f'n{i}', 'x')"),
      'Write|n0|x',
      'Write|n1|x',
    ],
    [python("(Path(os.environ.get('ROOT', 'src')) / dict(name='n')['name']).write_text('x')"), 'Write|src/n|x'],
    [
      node("const all = ['m', 'n']", "for (let i = 0; i < all.length; i++) fs.writeFileSync(all[i], 'x')"),
      'Write|m|x',
      'Write|n|x',
    ],
    [
      node(
        "const { from, new: to } = { from: 'old', new: 'new' }",
        "fs.writeFileSync('a.txt', fs.readFileSync('a.txt', 'utf8').split(from).join(to))",
      ),
      edit('a.txt'),
    ],
    [
      python(
        "path = 'a.txt'",
        'with open(path) as f:',
        '    s = f.read()',
        "s = s.replace('old', 'new')",
        "with open(path, mode='w') as f: f.write(s)",
      ),
      edit('a.txt'),
    ],
    [
      python(
        "with open('a.txt', 'r+') as f:",
        " s = f.read().replace('old', 'new'); f.seek(0); f.write(s); f.truncate()",
      ),
      edit('a.txt'),
    ],
    [python('root = Path.cwd()', "(root / 'src' / 'n').write_text('x')"), 'Write|src/n|x'],
    [python("open(os.path.join(os.getcwd(), 'src', 'n'), 'w').write('x')"), 'Write|src/n|x'],
    [python("d, n = 'src', 1", "Path(f'{d}/n{n}').write_text(f'{{{d}}}')"), 'Write|src/n1|{src}'],
    [python("Path('%s/{}'.format('n') % 'src').write_text('x')"), 'Write|src/n|x'],
    [
      python("Path('src/b.ts').with_suffix('.js').write_text('x')", "(Path.home() / 'n').write_text('x')"),
      'Write|src/b.js|x',
      'Write|~/n|x',
    ],
    [python("os.chdir('src')", "Path('n').write_text('x')"), 'Write|src/n|x'],
    [python('import pathlib as pl', "pl.Path('app/[id]/e.ts').write_text('x')"), 'Write|app/[id]/e.ts|x'],
    [python("for name in ('m', 'n'):", '    Path(name).write_text(name)'), 'Write|m|m', 'Write|n|n'],
    [
      python(
        'files = {',
        "  'm': '''1\n''',",
        "  'n': r'\\n',",
        '}',
        'for name, text in files.items():',
        '\tPath(name).write_text(text)',
      ),
      'Write|m|1\n',
      'Write|n|\\n',
    ],
    [
      python("for p in [Path('src') / n for n in 'm n o'.split() if n != 'o']: p.write_text('x')"),
      'Write|src/m|x',
      'Write|src/n|x',
    ],
    [
      python(
        ...helper,
        "edit('a.txt', 'old')",
        "for f, (a, b) in [('src/b.ts', ('old', 'new'))]:",
        '    edit(f, new=b, old=a)',
      ),
      edit('a.txt'),
      edit('src/b.ts'),
    ],
    [python(...helper, "p = Path('n')", "edit('a.txt', 'old')", "p.write_text('x')"), edit('a.txt'), 'Write|n|x'],
    [
      python(
        "p = Path('a.txt'); s = p.read_text()",
        'def swap(a, b):',
        '    global s',
        '    s = s.replace(a, b)',
        'def main():',
        "    swap('old', 'new'); p.write_text(s)",
        "if __name__ == '__main__':",
        '    main()',
      ),
      edit('a.txt'),
    ],
    [python("p = Path('m')", 'if not p.exists():', "    p = Path('n')", "p.write_text('x')"), 'Write|m|x', 'Write|n|x'],
    [
      node(
        "const file = path.join(__dirname, 'src', 'b.ts')",
        "let s = fs.readFileSync(file, 'utf8')",
        's = s',
        "  .replace('old', () => 'new')",
        'fs.writeFileSync(file, s)',
      ),
      edit('src/b.ts'),
    ],
    [node("for (const n of ['m', 'n']) fs.writeFileSync(`src/${n}`, `'${n}'`)"), "Write|src/m|'m'", "Write|src/n|'n'"],
    [
      node("Object.entries({ m: '1', 'n': '2' }).forEach(([f, text]) => { fs.writeFileSync(f, text); });"),
      'Write|m|1',
      'Write|n|2',
    ],
    [
      node(
        "edit('a.txt', (s) => s.replace(/old/g, 'new'));",
        'function edit(f, change) {',
        "  fs.writeFileSync(f, change(fs.readFileSync(f, 'utf8')))",
        '}',
      ),
      edit('a.txt'),
    ],
    [
      node(
        '(async () => {',
        "  const s = await fs.promises.readFile('a.txt', 'utf8'); // it's read",
        "  if (!/['\"]/.test(s)) { throw new Error('no') } else await fs.promises.writeFile('a.txt', s.replace('old', 'new'))",
        '})().catch(console.error)',
      ),
      edit('a.txt'),
    ],
    [`ruby -e 'p = "a.txt"; File.write(p, File.read(p).sub("old", "new"))'`, edit('a.txt')],
    [`ruby -pi.bak -e 'gsub(/o/, "0")' a.txt`, 'Edit|a.txt||'],
    [
      `perl -e 'open my $in, "<", "a.txt"; local $/; my $s = <$in>; $s =~ s/old/new/; open my $out, ">", "a.txt"; print $out $s'`,
      edit('a.txt'),
    ],
  ]);
});

test('a search of the disk stands for the files that the program would change', () => {
  const change = "p.write_text(p.read_text().replace('old', 'new'))";
  const both = ['Edit|src/b.ts|old|new', 'Edit|src/deep/d.ts|old|new'];
  expectCalls([
    [python("for p in Path('src').rglob('*.ts'):", ` ${change}`), ...both],
    [
      python(
        "for p in sorted(Path('src').glob('**/*')):",
        " if not p.is_file() or p.suffix not in {'.ts', '.js'}: continue",
        ` ${change}`,
      ),
      ...both,
    ],
    [python('import glob', "for p in map(Path, glob.glob('src/*.ts')):", ` ${change}`), both[0]],
    [
      python(
        "for d, _, names in os.walk('src'):",
        ' for n in names:',
        "  if n.endswith(('.ts', '.js')):",
        '   p = Path(d, n)',
        `   ${change}`,
      ),
      ...both,
    ],
    [python("for p in Path('app/[id]').iterdir():", ` ${change}`), 'Edit|app/[id]/e.ts|old|new'],
    [
      node("for (const f of fs.readdirSync('src').filter((f) => /\\.ts$/.test(f))) fs.writeFileSync('src/' + f, '')"),
      'Write|src/b.ts|',
      'Write|src/c.ts|',
    ],
    [
      node(
        'function walk(d) {',
        '  for (const e of fs.readdirSync(d, { withFileTypes: true })) {',
        '    const p = path.join(d, e.name)',
        '    if (e.isDirectory()) walk(p)',
        "    else if (p.endsWith('.ts')) fs.writeFileSync(p, fs.readFileSync(p, 'utf8').replaceAll('old', 'new'))",
        '  }',
        '}',
        "walk('src')",
      ),
      ...both,
    ],
  ]);
});

test('hooks get the text that the program states, and no other', () => {
  const open = "p = Path('a.txt'); s = p.read_text()";
  expectCalls([
    [python(REPLACE.replace('a.txt', 'twice.txt')), 'Edit|twice.txt|old|new|true'],
    [
      python(open, "for a, b in [('o', '0'), ('d', 'D')]: s = s.replace(a, b)", 'p.write_text(s)'),
      'Edit|a.txt|o|0',
      'Edit|a.txt|d|D',
    ],
    [python(open, "p.write_text(re.sub(r'o\\w+', 'new', s, flags=re.S))"), 'Edit|a.txt|o\\w+|new'],
    [python(open, "i = s.index('marker')", "p.write_text(s[:i] + 'one\\n' + s[i:] + 'two')"), 'Edit|a.txt||one\ntwo'],
    [
      python(
        open,
        'lines = s.splitlines()',
        "lines.insert(1, 'one'); lines[0] = 'two'",
        "p.write_text('\\n'.join(lines) + '\\n')",
      ),
      'Edit|a.txt||one\ntwo',
    ],
    [python(open, 'p.write_text(s.upper())'), 'Edit|a.txt||'],
    [
      python(
        "d = json.load(open('package.json'))",
        "d['scripts']['key'] = 'x'",
        "json.dump(d, open('package.json', 'w'), indent=2)",
      ),
      'Edit|package.json||"key": "x"',
    ],
    [
      node(
        "const d = JSON.parse(fs.readFileSync('package.json')); d.version = '2'",
        "fs.writeFileSync('package.json', JSON.stringify(d, null, 2) + '\\n')",
      ),
      'Edit|package.json||"version": "2"',
    ],
    [python("Path('n').write_text(json.dumps({'a': [1, True]}, indent=1))"), 'Write|n|{\n "a": [\n  1,\n  true\n ]\n}'],
    [
      python('from textwrap import dedent', "Path('n').write_text(dedent('''\\\n    a\n      b\n''').lstrip())"),
      'Write|n|a\n  b\n',
    ],
    [python("with open('n', 'w') as f:", " f.write('a'); print('b', file=f)"), 'Write|n|ab\n'],
    [python('import yaml', "with open('a.txt', 'w') as f: yaml.dump(load(), f)"), 'Edit|a.txt||'],
    [python("with open('a.txt', 'w') as f:", ' for line in sys.stdin: f.write(line)'), 'Edit|a.txt||'],
    [python("Path('n').write_text(compute())"), 'Write|n|(content that a program computes)'],
    [python('import subprocess', "Path('a.txt').write_bytes(subprocess.check_output(['git', 'log']))"), 'Edit|a.txt||'],
    [python("open('a.txt', 'w').close()"), 'Write|a.txt|'],
    [python("open('a.txt', 'a').write('new\\n')"), 'Edit|a.txt|\n|\nnew\n'],
    [node("fs.appendFileSync('a.txt', 'new\\n')"), 'Edit|a.txt|\n|\nnew\n'],
    [node("fs.writeFileSync('a.txt', 'new\\n', { flag: 'a' })"), 'Edit|a.txt|\n|\nnew\n'],
    [python('import fileinput', "for line in fileinput.input('a.txt', inplace=True): print(line)"), 'Edit|a.txt||'],
  ]);
});

test('hooks hear of a file that is copied, moved or removed', () => {
  expectCalls([
    [python("shutil.copy('a.txt', 'n')", "shutil.copy('a.txt', 'src')"), 'Write|n|old\n', 'Write|src/a.txt|old\n'],
    [python("Path('a.txt').rename('n')"), 'Write|n|old\n', 'Edit|a.txt||'],
    [node("fs.unlinkSync('a.txt')"), 'Edit|a.txt||'],
    [
      python(
        "p = Path('a.txt'); t = p.with_name('t')",
        "t.write_text(p.read_text().replace('old', 'new')); t.replace(p)",
      ),
      'Edit|a.txt|old|new',
    ],
  ]);
});

test('a file that is only read, printed or mentioned is not edited', () => {
  expectCalls([
    [python("print(Path('a.txt').read_text().replace('old', 'new'))"), 'Read|a.txt||'],
    [
      python("sys.stdout.write(open('a.txt', encoding='ascii').read())", "open('/dev/stdout', 'w').write('a.txt')"),
      'Read|a.txt||',
    ],
    [python("# Path('a.txt').write_text('x')", `print("open('a.txt', 'w')")`)],
    [node("/* fs.writeFileSync('a.txt', '') */", "process.stdout.write(`fs.writeFileSync('a.txt', '')`)")],
    [python('import tempfile', "with tempfile.TemporaryDirectory() as d: (Path(d) / 'a.txt').write_text('x')")],
    [python("Path('/tmp/report.txt').write_text('x')", "Path('a.txt').touch()")],
    [python("names = ['a.txt']; names.remove('a.txt'); 'a.txt'.replace('a', 'b')")],
    [
      python("Path('n').write_text(Path('a.txt').read_text().replace('old', 'see src/b.ts'))"),
      'Write|n|see src/b.ts\n',
    ],
    [
      python("for f in ['a.txt', 'n']:", " if f == 'a.txt':", '  print(f)', ' else:', "  Path(f).write_text('x')"),
      'Write|n|x',
    ],
  ]);
});

test('rules hold for the files that a program opens', () => {
  const box = project(FILES);
  const isRefused = (rule, command) => {
    const event = toolEvent(box, shellCall(command), { project: listed('deny', [rule]) });
    return refusal(event, actionOf(event)) !== undefined;
  };
  const cases = [
    ['Edit(a.txt)', python(REPLACE), true],
    ['Edit', python(REPLACE), true],
    ['Edit(src/**)', python("shutil.rmtree('src/deep')"), true],
    ['Edit(//tmp/report.txt)', python("Path('/tmp/report.txt').write_text('x')"), true],
    ['Read(.env)', python("print(open('.env').read())"), true],
    ['Read(.env)', node("fs.copyFileSync('.env', 'n')"), true],
    ['Edit(a.txt)', python("shutil.copy('a.txt', 'n')"), false],
    ['Edit', python("print(Path('a.txt').read_text())"), false],
    ['Read(.env)', python("print('.env', Path('.env').exists())"), false],
    ['Read(.env)', python(REPLACE.replace('new', '.env')), false],
  ];
  expect(cases.map(([rule, command]) => [rule, command, isRefused(rule, command)])).toEqual(cases);
});

test('strings are data only in a program that does nothing but edit', () => {
  const dataIn = (command) => {
    const program = inlineProgramOf(parseShell(command).commands[0]);
    return readProgram(program).dataSpans.map(({ start, end }) => program.source.slice(start, end));
  };
  expect(
    dataIn(
      python(
        '# why',
        "d = 'src'",
        "p = Path(d) / '.env'",
        "p.write_text(p.read_text().replace('git push', f'see {d} or process.env'))",
      ),
    ),
  ).toEqual([' why', 'git push', 'see ', ' or process.env']);
  expect(dataIn(node("fs.writeFileSync('n', `rm -rf /`)"))).toEqual(['fs', 'node:path', 'rm -rf /']);
  const others = [
    python(REPLACE, "os.system('git push')"),
    python(REPLACE, 'run = os.system', "list(map(run, ['git push']))"),
    python(REPLACE, 'import subprocess'),
    python(REPLACE, "exec('x')"),
    python(REPLACE, "open(input(), 'w')"),
    python("print('git push')"),
    node("fs.writeFileSync('n', 'x'); require('child_process').execSync('git push')"),
    node("fs.writeFileSync('n', 'x'); fetch('https://example.com')"),
    node("fs.writeFileSync('n', 'x'); for (let i = eval('git push'); ; ) {}"),
  ];
  expect(others.map(dataIn)).toEqual(others.map(() => []));
});

test('no text makes the reader fail or go on without end', () => {
  const pieces = [
    ...'()[]{}\'"`\\/#$:;,.=+%|\n'.split(''),
    ...'for in of if else def function lambda => f" ${ do end a open write return import'.split(' '),
    ' ',
    '\n  ',
  ];
  const read = (language, source) => readProgram({ language, source, args: [], environment: [] });
  const sources = fc.array(fc.constantFrom(...pieces), { maxLength: 40, size: 'max' }).map((parts) => parts.join(''));
  const languages = fc.constantFrom('python', 'javascript', 'ruby', 'perl');
  fc.assert(
    fc.property(languages, sources, (language, source) => read(language, source).changes.length < 40),
    { seed: 1, numRuns: 3000 },
  );
  for (const start of [
    'def f(): f(); f(); f()\nf()',
    `s = 'x'\n${'s = s + s\n'.repeat(99)}`,
    `l = [1]\n${'l = l + l; l.extend(l)\n'.repeat(99)}for a in l:\n for b in l: pass`,
  ])
    expect(read('python', `${start}\nopen('n', 'w')`).changes).toMatchObject([{ path: 'n' }]);
  expect(read('python', '('.repeat(100_000)).changes).toEqual([]);
});
