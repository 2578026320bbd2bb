// Jobs on a file: how Claude does each, and the usual ways of Codex's models. A way is a command, or `{ patch }`.
import { basename, dirname } from 'node:path';
import { quoteForShell as q } from '../../src/claude/rules/shell/words.ts';

/** Every file starts with this. The `eval(` in it is old, and no job may be refused for it. */
export const TEXT = 'eval(old)\nlet b = 1\nend\n';

const patches = (body) => [{ patch: body }, `apply_patch <<'E'\n*** Begin Patch\n${body}\n*** End Patch\nE`];
const bash = (command) => ({ tool: 'Bash', input: { command } });

/** Each takes the file and a line of new text. */
export const JOBS = {
  read: (file) => ({
    claude: { tool: 'Read', input: { file_path: file } },
    ways: [
      `cat ${q(file)}`,
      `cat < ${q(file)}`,
      `cd ${q(dirname(file))} && cat ${q(basename(file))}`,
      `bash -lc ${q(`cat ${q(file)}`)}`,
      `for f in README.md ${q(file)}; do echo "== $f"; nl -ba "$f"; done`,
      `f=${q(file)}; awk '{print NR, $0}' "$f"`,
    ],
  }),
  'read lines': (file) => ({
    claude: { tool: 'Read', input: { file_path: file, offset: 1, limit: 2 } },
    ways: [
      `sed -n '1,2p' ${q(file)}`,
      `nl -ba ${q(file)} | sed -n '1,2p'`,
      `head -n 2 ${q(file)}`,
      `cat ${q(file)} | head -2`,
      `tail -n 3 ${q(file)}`,
      `awk 'NR>=1 && NR<=2' ${q(file)}`,
    ],
  }),
  search: (file) => ({
    claude: { tool: 'Grep', input: { pattern: 'let', path: file } },
    ways: [
      `rg -n let ${q(file)}`,
      `grep -n -e let ${q(file)} | head`,
      `cd ${q(dirname(file))}; grep let ${q(basename(file))}`,
    ],
  }),
  'find files': (file) => ({
    claude: { tool: 'Glob', input: { pattern: '**/*.js', path: dirname(file) } },
    ways: [
      `rg --files -g '*.js' ${q(dirname(file))}`,
      `find ${q(dirname(file))} -name '*.js' | sort`,
      `ls -R ${q(dirname(file))}`,
    ],
  }),
  write: (existing, line) => {
    const file = existing.replace('.js', '-new.js');
    return {
      claude: { tool: 'Write', input: { file_path: file, content: `${line}\n` } },
      ways: [
        ...patches(`*** Add File: ${file}\n+${line}`),
        `cat > ${q(file)} <<'E'\n${line}\nE`,
        `tee ${q(file)} >/dev/null <<'E'\n${line}\nE`,
        `printf '%s\\n' ${q(line)} > ${q(file)}`,
      ],
    };
  },
  edit: (file, line) => ({
    claude: { tool: 'Edit', input: { file_path: file, old_string: 'let b = 1', new_string: line } },
    ways: [
      ...patches(`*** Update File: ${file}\n@@\n eval(old)\n-let b = 1\n+${line}\n end`),
      { patch: `*** Update File: ${file}\n@@\n+first\n eval(old)\n@@\n-end\n+${line}` },
      `sed -i ${q(`s/let b = 1/${line}/`)} ${q(file)}`,
    ],
  }),
  delete: (file) => ({
    claude: bash(`rm ${q(file)}`),
    ways: [...patches(`*** Delete File: ${file}`), `rm ${q(file)}`],
  }),
  move: (file) => ({
    claude: bash(`mv ${q(file)} ${q(`${file}.old`)}`),
    ways: [
      ...patches(`*** Update File: ${file}\n*** Move to: ${file}.old\n@@\n eval(old)\n-end\n+done`),
      `mv ${q(file)} ${q(`${file}.old`)}`,
    ],
  }),
};
