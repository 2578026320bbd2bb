import type { Ejection } from '../../model/ejection.ts';
import { visible } from '../text.ts';
import type { VerdictLine } from '../verdict.ts';
import { verdictLines } from './items.ts';
import { firstFew, fitted, headline, nameOf, nextLines, placeOf, section, type Screen } from './screen.ts';

const FEW = 20;

export function ejectView(screen: Screen, ejection: Ejection, verdict: VerdictLine[], isWritten: boolean): string[][] {
  const { scopes, tables, copied, mentions, deletable, stillNeeded, granted, lost } = ejection;
  const listed = <T>(title: string, values: T[], lineOf: (value: T) => string, limit: number = FEW): string[] =>
    section(
      screen,
      title,
      firstFew(screen, values, limit, (value) => [`  ${lineOf(value)}`]),
    );
  const mentionLine = (mention: Ejection['mentions'][number]): string =>
    `${placeOf(mention)}  ${fitted(screen, mention.text, placeOf(mention).length + 4)}`;
  const [become, next] = isWritten
    ? [
        'are now',
        `Run \`cc2codex verify\`${deletable.length > 0 ? ', delete what "You can delete" lists,' : ''} and commit. Keep Claude's other files: scripts run from where they are. You need neither cc2codex nor Claude Code from now on.`,
      ]
    : ['would become', 'Nothing was written. Run `cc2codex eject` to do this.'];
  return [
    listed('Edit hooks, rules and path-scoped instructions in', tables, visible),
    listed('Copied plugins', copied, ({ from, to }) => visible(`${from} → ${to}`)),
    listed('Lines that still name a Claude path', mentions, mentionLine),
    listed('Keep while those lines, a command or a link name them', stillNeeded, visible),
    listed('Still granted, until you remove them from "grants" in your table', granted, visible),
    listed(
      'Not in Codex, or not whole, so its Claude file stays',
      lost,
      (item) => `${nameOf(item)}  ${placeOf(item.source)}`,
    ),
    listed('You can delete', deletable, visible, Infinity),
    [
      ...headline(
        screen,
        'eject',
        `the skills, agents, instructions and config ${become} your own files (scope: ${scopes.join(', ')}).`,
      ),
      ...verdictLines(screen, verdict),
    ],
    nextLines(screen, next),
  ];
}
