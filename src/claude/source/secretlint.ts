import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';

/** What the recommended rules find. They are called directly, since reading a setup is synchronous. */
export function secretsIn(content: string, filePath: string): { value: string; index: number }[] {
  const found: { value: string; index: number }[] = [];
  const context = {
    // A rule's message quotes one thing, the secret. Its range is not always exact.
    createTranslator: () => (_id: string, quoted: Record<string, string>) => Object.values(quoted)[0],
    report: ({ message, range: [start] }: { message: string; range: [number, number] }) =>
      void found.push({ value: message, index: Math.max(start, content.indexOf(message, start)) }),
  } as unknown as SecretLintRuleContext;
  // With no extension, no rule reads the disk.
  const source = { content, filePath, ext: '' } as SecretLintSourceCode;
  // A comment in a file is not to switch the search off.
  const scanners = rules.filter(({ meta }) => !meta.id.endsWith('filter-comments'));
  for (const rule of scanners) void rule.create(context, {}).file?.(source);
  return found;
}
