import { readFileSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { bash, installed, markdown, on, say, script, times, typed } from '../kit.mjs';

const ralphLoop = process.env.RALPH_LOOP_DIR;
const treeOf = (root) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => [
        relative(root, join(entry.parentPath, entry.name)),
        readFileSync(join(entry.parentPath, entry.name), 'utf8'),
      ]),
  );

export default {
  'plugins/loop-stops-on-its-promise': {
    files: ({ home }) =>
      installed(home, {
        again: {
          'hooks/hooks.json': {
            description: 'Repeats a task',
            hooks: { Stop: [on('', 'bash "${CLAUDE_PLUGIN_ROOT}/stop.sh"')] },
          },
          'commands/start.md': markdown(
            'description: Repeat a task\nallowed-tools: ["Bash(${CLAUDE_PLUGIN_ROOT}/begin.sh:*)"]',
            '```!\n"${CLAUDE_PLUGIN_ROOT}/begin.sh" $ARGUMENTS\n```\nKeep going. MARK_BODY',
          ),
          'begin.sh': script('printf "%s\\n" "$CLAUDE_CODE_SESSION_ID" "$1" "$2" >> loop.state; echo "armed:$#"'),
          'stop.sh': script(`[ -f loop.state ] || exit 0
in=$(cat); { read -r owner; read -r task; read -r word; } < loop.state
[ "$owner" = "$(jq -r .session_id <<<"$in")" ] || exit 0
said=$(grep '"role":"assistant"' "$(jq -r .transcript_path <<<"$in")" | jq -rs '[.[].message.content[]?.text // empty] | last // ""')
case "$said" in *"$word"*) rm loop.state; echo finished; exit 0;; esac
jq -n --arg task "$task" '{decision: "block", reason: ("again: " + $task), systemMessage: "looping"}'`),
        },
      }),
    prompt: typed('again:start', '"fix the build" ALLGREEN'),
    steps: [say('one'), say('two'), say('ALLGREEN'), say('ALLGREEN')],
    expect: ({ first, last, shown, exists }) => ({
      'the command body and its script output in the first request':
        first.includes('MARK_BODY') && first.includes('armed:2'),
      'the task fed back': last.includes('again: fix the build'),
      'exactly three requests': shown.length === 3,
      'the state file gone': !exists('loop.state'),
    }),
  },
  'plugins/real-ralph-loop': {
    skip: !ralphLoop && "set RALPH_LOOP_DIR to the plugin's folder",
    files: ({ home }) => installed(home, { 'ralph-loop': treeOf(ralphLoop) }),
    prompt: typed('ralph-loop:ralph-loop', 'Fix the tests --max-iterations 6 --completion-promise "ALL DONE"'),
    steps: [
      bash('cat .claude/ralph-loop.local.md > state.txt'),
      say('one'),
      say('two'),
      say('<promise>ALL DONE</promise>'),
    ],
    expect: ({ shown, exists, text }) => ({
      'a loop tied to this session': /^session_id: \S+/m.test(text('state.txt')),
      'exactly four requests': shown.length === 4,
      'the state file gone': !exists('.claude/ralph-loop.local.md'),
    }),
  },
  'plugins/only-enabled-ones-run': {
    files: ({ home }) =>
      installed(
        home,
        Object.fromEntries(
          ['lit', 'dark'].map((name) => [
            name,
            {
              'hooks/hooks.json': { hooks: { SessionStart: [on('', 'cat "${CLAUDE_PLUGIN_ROOT}/note.txt"')] } },
              'note.txt': `MARK_${name}`,
            },
          ]),
        ),
        { enabled: ['lit'] },
      ),
    expect: ({ first }) => ({
      'the enabled plugin, once': times(first, 'MARK_lit') === 1,
      'not the disabled one': !first.includes('MARK_dark'),
    }),
  },
  'plugins/folders-options-and-programs': {
    files: ({ home }) =>
      installed(
        home,
        {
          kit: {
            '.claude-plugin/plugin.json': {
              name: 'kit',
              version: '1.0.0',
              userConfig: {
                region: { type: 'string', title: 'Region', description: 'x', default: 'eu' },
                tier: { type: 'string', title: 'Tier', description: 'x', default: 'free' },
              },
            },
            'bin/kit-tool': script('echo "tool:$1:$2"; touch "$3/kept" && echo data-is-writable'),
            'commands/where.md': markdown(
              'description: x\nallowed-tools: Bash(kit-tool:*)',
              'In ${user_config.region}. !`kit-tool ${user_config.region} ${user_config.tier} "${CLAUDE_PLUGIN_DATA}"`',
            ),
            'commands/mark-undescribed.md': 'Text.\n',
            'skills/guide/SKILL.md': markdown('description: MARK_GUIDE', 'Text.'),
          },
        },
        { settings: { pluginConfigs: { 'kit@demo': { options: { region: 'apac' } } } } },
      ),
    prompt: typed('kit:where'),
    expect: ({ first }) => ({
      'a saved option in the text': first.includes('In apac.'),
      'its program ran, with a saved option and a default': first.includes('tool:apac:free'),
      'a command with no description not offered': !first.includes('mark-undescribed'),
      'its data folder': first.includes('data-is-writable'),
      'its skill offered once, with one prefix': times(first, 'MARK_GUIDE') === 1 && first.includes('- kit:guide: '),
    }),
  },
};
