#!/usr/bin/env node
if (!process.getBuiltinModule) {
  console.error(`cc2codex needs Node.js 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}
// An `import` of a built-in module would also load all its lazy parts.
const { existsSync, readFileSync } = process.getBuiltinModule('node:fs');
const { Script } = process.getBuiltinModule('node:vm');

// Compiling the bundle takes longer than converting an everyday setup, so the build ships V8's compiled code beside
// it. Another version of Node rejects that code and compiles as usual.
const bundle = new URL('../dist/cli.js', import.meta.url);
const compiled = new URL('../dist/cli.v8', import.meta.url);

if (existsSync(bundle)) {
  const cachedData = existsSync(compiled) ? readFileSync(compiled) : undefined;
  const script = new Script(readFileSync(bundle, 'utf8'), { filename: bundle.href, cachedData });
  script.runInThisContext()((name) => process.getBuiltinModule(name), bundle.href);
} else {
  console.error('cc2codex is not built. Run `npm install` in its folder, without --ignore-scripts.');
  process.exitCode = 1;
}
