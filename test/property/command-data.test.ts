import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseMaskable, unmaskData } from '../../src/claude/rules/masking.ts';
import { filesNamedBy } from '../../src/claude/rules/shell/files.ts';
import { quoteForShell } from '../../src/claude/rules/shell/words.ts';
import { draws } from '../support/sample.ts';

const PIECES = [
  ...Array.from(`'"\\$\` \t\n#;|&<>(){}*é😀`),
  '\r\n',
  'MARK',
  '+text1+',
  '+textt2+',
  '$&',
  '$x',
  '$(id)',
  'EOF',
];
const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((pieces) => pieces.join(''));
const QUOTED_FORMS = [
  (text) => `rg -n -e ${quoteForShell(text)} .env`,
  (text) => `cat .env | grep -e ${quoteForShell(text)}`,
  (text) => `printf %s ${quoteForShell(`a ${text}`)} > .env`,
  (text) => `cat > .env <<'END'\n${text}\nEND`,
  (text) => `apply_patch <<'END'\n*** Begin Patch\n*** Add File: .env\n+${text}\n*** End Patch\nEND`,
];
const RAW_FORMS = [
  (text) => `rg "${text}" a`,
  (text) => `echo ${text} > a`,
  (text) => `cat > a <<EOF\n${text}\nEOF`,
  (text) => `sed -i 's/a/${text}/' a`,
  (text) => `bash -c 'rg "${text}"'`,
  (text) => `python3 -c "open('a', 'w').write('${text}')"`,
  (text) => `Set-Content a "${text}"`,
  (text) => `@"\n${text}\n"@ | Out-File a`,
];
const scriptsOf = (forms) =>
  fc
    .array(fc.tuple(fc.constantFrom(...forms), texts), { minLength: 1, maxLength: 3 })
    .map((commands) => commands.map(([form, text]) => form(text)).join('\n'));

test.each(['posix', 'powershell'])('in %s, masking and unmasking gives back the command', (dialect) => {
  let maskedCount = 0;
  fc.assert(
    fc.property(scriptsOf([...QUOTED_FORMS, ...RAW_FORMS]), (source) => {
      const masked = parseMaskable(source, {}, dialect).masked();
      if (!masked) return;
      maskedCount++;
      expect(unmaskData(masked.script.source, masked.data)).toBe(source);
    }),
    { numRuns: draws(2000) },
  );
  expect(maskedCount).toBeGreaterThan(10);
});

test('masking takes away all quoted data, and no command or file', () => {
  const outline = ({ commands, isValid }) => [isValid, commands.map((one) => [one.words[0].value, filesNamedBy(one)])];
  fc.assert(
    fc.property(scriptsOf(QUOTED_FORMS), (source) => {
      const script = parseMaskable(source, {}, 'posix');
      const masked = script.masked()?.script ?? script;
      expect(masked.source).not.toContain('MARK');
      expect(outline(masked)).toEqual(outline(script));
    }),
    { numRuns: draws(1000) },
  );
});
