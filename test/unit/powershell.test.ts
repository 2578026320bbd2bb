import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pathMatcher } from '../../src/claude/rules/permissions/paths.ts';
import { parseRule } from '../../src/claude/rules/permissions/rule.ts';
import { parseCommandLine } from '../../src/claude/rules/shell/dialects.ts';
import { filesNamedBy } from '../../src/claude/rules/shell/files.ts';
import { refusal } from '../../src/runtime/guards/refusal.ts';
import { conditionHolds } from '../../src/runtime/guards/rules.ts';
import { actionOf } from '../../src/runtime/tools/action.ts';
import { project } from '../support/project.ts';
import { listed, shellCall, toolEvent } from '../support/tool-event.ts';

const FILES = { a: 'line\n'.repeat(50), '.env': 'KEY=1\n', 'src/b.ts': 'b\n', 'vault/k': 'k\n', '~/notes': '' };
const lines = (text) => text.trim().split(/\n */);

/** The action of a command on a machine where Codex runs PowerShell. */
function inPowerShell(event, command) {
  return actionOf({ ...event, payload: { ...event.payload, ...shellCall(command) } }, 'powershell');
}

function expectRefused(deny, refused, passed) {
  const event = toolEvent(project(FILES), {}, { project: listed('deny', deny) });
  const isRefused = (command) => refusal(event, inPowerShell(event, command)) !== undefined;
  expect([...refused, ...passed].filter(isRefused)).toEqual(refused);
}

test("cmdlets become Claude's calls", () => {
  const box = project(FILES);
  const cases = [
    ['Get-Content a', 'Read a'],
    ["gc -LiteralPath '.\\src\\b.ts' -Raw -Encoding utf8", 'Read src/b.ts'],
    ['get-content -Path:a -TotalCount 5', 'Read a 1 5'],
    ['cat a -Tail 5', 'Read a 46 5'],
    ['Get-Content a | Select-Object -Skip 10 -First 20', 'Read a 11 20'],
    ['(Get-Content a)[9..19]', 'Read a 10 11'],
    ['Get-Content a | Measure-Object -Line'],
    ['Select-String -Path src\\*.ts -Pattern word', 'Grep word content true true src/b.ts'],
    ['rg -n word src\\b.ts', 'Grep word content true src/b.ts'],
    ['Get-ChildItem src -Recurse -Filter *.ts | Select-Object FullName', 'Glob **/*.ts src'],
    ['Get-ChildItem -Force'],
    ["@'\n$x\n'@ | Set-Content -Path n -Encoding utf8", 'Write n $x\n'],
    ['$x = 1; $t = @"\n`$x is $x\n"@; Set-Content n $t -NoNewline', 'Write n $x is 1'],
    ["'x','y' | Out-File -FilePath n", 'Write n x\ny\n'],
    ['"say ""x""" > n', 'Write n say "x"\n'],
    ["Add-Content src\\b.ts 'it''s'", "Edit src/b.ts \n \nit's\n"],
    ["New-Item -Path src -Name n -Value 'x' -Force | Out-Null", 'Write src/n x'],
    ["[IO.File]::WriteAllText('n', 'x')", 'Write n x'],
    ["(Get-Content a) -replace 'x','y' | Set-Content a", 'Read a', "Write a (Get-Content a) -replace 'x' , 'y'\n"],
    ['npm test | Out-File log'],
    ["@'\n*** Begin Patch\n'@ | Measure-Object"],
  ];
  const shown = ({ name, input }) =>
    [name, ...Object.values(input).filter(Boolean)].join(' ').replaceAll(`${box.repo}/`, '');
  const partsOf = (command) => inPowerShell(toolEvent(box, {}), command).calls.slice(2).map(shown);
  expect(cases.map(([command]) => [command, ...partsOf(command)])).toEqual(cases);
});

test('Read rules see a file however a script names it', () => {
  expectRefused(
    ['Read(./.env)', 'Read(~/notes)'],
    lines(String.raw`
      Get-Content .env
      type .\.ENV
      Get-Date; gc -Pa "src\..\.env" | select -First 1
      Get-Content a,.env
      cat a, .env
      Get-Content '.e*'
      sls KEY .env
      Copy-Item -Destination copy -Path .env
      $f = '.env'; Get-Content $f
      $f='.env'; $text = (Get-Content -Raw "$f").Trim()
      foreach ($f in @('a', '.env')) { Get-Content $f }
      'a', '.env' | ForEach-Object { Get-Content $_ }
      Get-Item .env | Get-Content
      Get-ChildItem -Filter .env | ForEach-Object { Get-Content $_.FullName }
      if (Test-Path .env) { Get-Content .env } else { 'none' }
      Write-Output "It says $(Get-Content .env)"
      Get-Content (Join-Path $PWD '.env')
      Get-Content $env:USERPROFILE\notes
      Set-Location ~; Get-Content notes
      [System.IO.File]::ReadAllText(".env")
      & 'Get-Content' .env
      powershell.exe -NoProfile -Command "Get-Content .env"
      pwsh -EncodedCommand ${Buffer.from('gc .env', 'utf16le').toString('base64')}
      cmd /c type .env
      bash -c 'cat .env'
      iex 'gc .env'
      for f in .env; do cat $f; done`),
    lines(String.raw`
      Get-Content a # not .env
      Write-Output 'Get-Content .env'
      Test-Path .env
      Select-String -Pattern .env -Path a
      Get-ChildItem -Recurse -Exclude .env
      Get-ChildItem src | Get-Content
      '.env' | Select-String env
      Set-Content n 'gc .env'`),
  );
});

test('Edit and Bash rules hold for the cmdlets that change files', () => {
  expectRefused(
    ['Edit(vault/**)', 'Bash(rm -rf:*)', 'Bash(git push:*)'],
    lines(String.raw`
      Set-Content vault\k x
      'x' >> vault\k
      Get-Date | Tee-Object -FilePath vault/n
      Clear-Content vault\k
      ni vault\n -ItemType Directory
      copy a vault
      Move-Item vault\k -Destination k
      Rename-Item vault\k l
      Push-Location vault; del k; Pop-Location
      Get-ChildItem vault | Remove-Item
      Invoke-WebRequest http://localhost -OutFile vault\n
      Remove-Item src -Recurse -Force
      rm -rf src
      cd src && git.exe push
      & "C:\Program Files\Git\bin\git.exe" push 2>&1`),
    lines(String.raw`
      Copy-Item vault\k copy
      Remove-Item a
      Remove-Item src -Recurse -Force:$false
      Push-Location vault; Pop-Location; del k
      git status 2>$null`),
  );
});

test('PowerShell rules ignore case and aliases, and leave a way to read', () => {
  expectRefused(
    [
      'PowerShell(Remove-Item *)',
      'PowerShell(iwr * | iex)',
      'PowerShell(git push:*)',
      'PowerShell(Get-Content:*)',
      'Bash(cat:*)',
    ],
    lines(String.raw`
      remove-item a
      Get-Date; del a
      rm a
      Invoke-WebRequest http://localhost | Invoke-Expression
      if ($true) { GIT push origin }
      Get-Content a | node`),
    ["Write-Output 'Remove-Item a'", 'git pushy', 'Get-Content a | Select-Object -First 3', 'Get-Date | Format-List'],
  );
  expectRefused(
    ['PowerShell'],
    ['npm test', '(Get-Item a).Delete()', 'gi a | % Delete', "$env:PATH = '.'; gc a", 'gci | % { rm $_ }'],
    ['Get-Content a', "$p = 'src'; Get-ChildItem $p | Where-Object { $_.Length -gt 1 } | Sort-Object Name"],
  );
});

test("a script is taken for PowerShell by its cmdlets, whatever the account's shell", () => {
  const box = project(FILES);
  const callsOf = (command) => actionOf(toolEvent(box, shellCall(command))).calls;
  const namesOf = (command) => callsOf(command).map(({ name }) => name);
  expect(namesOf('Get-Content .\\a')).toEqual(['Bash', 'PowerShell', 'Read']);
  expect(namesOf('gc a; echo x > n')).toEqual(['Bash', 'Write', 'PowerShell', 'Read']);
  expect(namesOf('pwsh -c "gc a"')).toEqual(['Bash', 'Read']);
  expect(namesOf('cat > n <<E\nGet-Content a\nE')).toEqual(['Bash', 'Write']);
  expect(namesOf('type node')).toEqual(['Bash']);
  const holds = (condition) => conditionHolds(condition, callsOf('del a')[1], toolEvent(box, {}));
  expect(['PowerShell(Remove-Item *)', 'PowerShell(Get-Content *)'].map(holds)).toEqual([true, false]);
});

test('any text can be read as PowerShell', () => {
  const unit = fc.constantFrom(
    ...`'"\`$(){}[]<>|&;#=*,@ \na-`.split(''),
    "@'\n",
    'gc ',
    'foreach ',
    '$x',
    ' -Path ',
    '% ',
    'cd ',
  );
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 14 }), (source) => {
      const { commands } = parseCommandLine(`gc first\n${source}`, {}, 'powershell');
      expect(commands.flatMap(filesNamedBy).map(({ path }) => path)).toContain('first');
    }),
    { numRuns: 3000 },
  );
});

test.each([
  ['./.env', 'c:\\Shop\\sub\\.ENV', true],
  ['./.env', 'D:\\shop\\.env', false],
  ['.\\secrets\\**', 'C:\\shop\\secrets\\k', true],
  ['~/.ssh/**', 'C:\\Users\\me\\.ssh\\id', true],
  ['//d/keys/**', 'D:\\keys\\k', true],
  ['//d/keys/**', 'C:\\keys\\k', false],
  ['//D:/keys/**', 'd:/keys/k', true],
  ['D:\\keys\\k', 'D:\\keys\\k', true],
  ['//**/*.pem', 'E:\\a\\b.pem', true],
  ['//**/*.pem', '\\\\server\\share\\b.pem', true],
])('on Windows, Read(%s) covers %s: %s', (specifier, path, isCovered) => {
  const covers = pathMatcher([parseRule(`Read(${specifier})`)], {
    cwd: 'C:\\shop',
    source: 'C:\\shop',
    home: 'C:\\Users\\me',
  });
  expect(covers(path, false) !== undefined).toBe(isCovered);
});
