import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import {
  bindCommand,
  fillTemplate,
  splitWords,
  inlineShellCommands,
  fileMentionsIn,
} from '../../src/claude/rules/template.ts';

const bindings = (typed) => ({
  typed,
  argumentNames: ['first', 'second', 'third', 'fourth'],
  variables: new Map([['CLAUDE_PLUGIN_ROOT', "/my plugins/it's"]]),
});

describe('placeholders, as Claude Code fills them', () => {
  test.each([
    ['$ARGUMENTS|$ARGUMENTSX|$ARGUMENTS[x]', 'A "B b" C|A "B b" CX|A "B b" C[x]'],
    ['$0 $1 $ARGUMENTS[2] $first $second', 'A B b C A B b'],
    ['$9 $ARGUMENTS[9] <$fourth>', '$9 $ARGUMENTS[9] <>'],
    ['$0. $0, $0,5 x$0 $$0 $0$2 $0/mo $first-x', 'A. A, A,5 xA $A AC A/mo A-x'],
    ['\\\\$0', '\\\\A'],
    ["awk '$0 > 3' awk '{print $0;}' awk -v x=1 '{print $0}'", "awk 'A > 3' awk '{print A;}' awk -v x=1 '{print A}'"],
    ['${CLAUDE_PLUGIN_ROOT} $CLAUDE_PLUGIN_ROOT', "/my plugins/it's $CLAUDE_PLUGIN_ROOT"],
  ])('%s', (template, filled) => expect(fillTemplate(template, bindings('A "B b" C'))).toBe(filled));

  test.each([
    '${1} ${1:-d} ${ARGUMENTS} ${first} $@ $HOME $firstx $first[0] $1x $0_x $1.00 $0,000 $00',
    "awk '{print $1}' awk -F: '{print $1, $2}' gawk -F ',' '{ print $0 $1 }'",
  ])('leaves %s', (template) => expect(fillTemplate(template, bindings('A B C'))).toBe(template));

  test('does not search what it inserted', () => expect(fillTemplate('$0 $1', bindings('$1 x'))).toBe('$1 x'));
});

test.each([
  [`one "two words" 'th ree'`, ['one', 'two words', 'th ree']],
  [`--m="x y" a\\ b "" z`, ['--m=x y', 'a b', '', 'z']],
  [`don't do what's "open`, ["don't", 'do', "what's", '"open']],
  ['$HOME *.md a;b #c', ['$HOME', '*.md', 'a;b', '#c']],
])('splits %s', (typed, words) => expect(splitWords(typed)).toEqual(words));

test('finds inline shell where Claude runs it', () => {
  const body = '!`one` x!`no` (!`no`)\n```!\ntwo\n```\n```\n !`three`\n```\nSay `hi !` and `bye`.';
  expect(inlineShellCommands(body)).toEqual(['one', 'two', 'three']);
});

test('finds mentions where Claude attaches them', () => {
  const text = '@a.txt. (@no) `@no` me@no.com **@no** @"f g.txt" @d/ @e.txt#L2-3 @Makefile,';
  expect(fileMentionsIn(text)).toEqual(['a.txt', 'f g.txt', 'd/', 'e.txt#L2-3', 'Makefile']);
});

describe('arguments in inline shell', () => {
  const TYPED = "don't  skip (a); log $(date) `date` \\* *";
  const WORDS = "<don't><skip><(a);><log><$(date)><`date`><*><*>";
  const bash = (...args) => spawnSync('bash', ['-c', ...args], { encoding: 'utf8' }).stdout;

  test.each([
    ["printf '<%s>' $ARGUMENTS", WORDS],
    ['printf %s "[$ARGUMENTS]"', `[${TYPED}]`],
    ["printf %s '[$ARGUMENTS]'", `[${TYPED}]`],
    ["printf %s $'\\t$ARGUMENTS\\t'", `\t${TYPED}\t`],
    [`printf %s "$(printf '<%s>' $ARGUMENTS) '$0'"`, `${WORDS} 'don't'`],
    ['cat <<END\n"$ARGUMENTS"\nEND', `"${TYPED}"\n`],
    ["cat <<'END' # it's\n$HOME \\n $ARGUMENTS\nEND\nprintf %s $1", `$HOME \\n ${TYPED}\nskip`],
    ["# it's $ARGUMENTS\nprintf %s $2", '(a);'],
    [`printf %s "$(case a in a) printf '<%s>' $ARGUMENTS;; esac) $0"`, `${WORDS} don't`],
    [`printf '<%s>' "\${x:-"$ARGUMENTS"}" "\${x:-$0}" \${x:-$2}`, `<${TYPED}><don't><(a);>`],
    [`printf %s $((1<<2))\nprintf '<%s>' $ARGUMENTS '$0'`, `4${WORDS}<don't>`],
    ['x=`cat <<\'END\'\n\\$HOME $ARGUMENTS\nEND\n`; printf %s "$x"', `$HOME ${TYPED}`],
    ['printf %s "$(printf %s a # it\'s $ARGUMENTS\n)"', 'a'],
    ['cat <<< "$ARGUMENTS"', `${TYPED}\n`],
    ['f() { printf %s $1 "\\$1"; }; f own', 'skipown'],
    ['printf %s "${1}$#" $0', "0don't"],
    ["printf '<%s>' ${CLAUDE_PLUGIN_ROOT}/a $ARGUMENTS[3]", "</my plugins/it's/a><log>"],
  ])('%s', (command, printed) => {
    const { script, parameters, shown } = bindCommand(command, bindings(TYPED));
    expect(script).not.toContain('date');
    expect(bash(script, 'bash', ...parameters)).toBe(printed);
    expect(bash(shown)).toBe(printed);
  });

  test('no arguments are no words', () => {
    const { script, parameters } = bindCommand('set -- $ARGUMENTS $first; printf %s $#', bindings(''));
    expect(bash(script, 'bash', ...parameters)).toBe('0');
  });

  test.each([
    'eval echo $ARGUMENTS',
    'bash -c "echo $ARGUMENTS"',
    'echo $ARGUMENTS | sh',
    'echo $(($0 + 1))',
    '[[ $0 -gt 1 ]]',
    'node -e "console.log($0)"',
  ])('%s reads them as code, so only plain ones may pass', (command) => {
    expect(bindCommand(command, bindings('a[$(date)]')).wouldEvaluateArguments).toBe(true);
    expect(bindCommand(command, bindings('12 --fast')).wouldEvaluateArguments).toBe(false);
  });

  test.each(['bash "${CLAUDE_PLUGIN_ROOT}/a.sh" $ARGUMENTS', './run.sh $ARGUMENTS', 'node tool.js "$ARGUMENTS"'])(
    '%s only passes them on',
    (command) => expect(bindCommand(command, bindings(TYPED)).wouldEvaluateArguments).toBe(false),
  );
});
