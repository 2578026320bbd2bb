// What Codex's default sandbox stops: a change of `.git`, the network, and a change outside the project.

/** The words with which a command starts that has to leave the sandbox, as a rule. Scripts are seen when they run. */
export const LEAVING_COMMANDS = Object.entries({
  git: `add am apply bisect branch checkout cherry-pick clone commit config fetch ls-remote merge mv pull push rebase
    remote reset restore revert rm stash submodule switch tag worktree`,
  npm: 'install i ci update audit outdated view publish',
  'pnpm yarn bun': 'install i add update upgrade audit outdated publish dlx',
  'pip pip3 gem bundle composer poetry': 'install update',
  uv: 'add sync lock pip',
  cargo: 'add fetch install update publish',
  go: 'get install mod',
  dotnet: 'restore add publish',
  'gh glab curl wget ssh scp rsync npx bunx uvx brew apt apt-get psql mysql redis-cli mongosh': '',
  'docker docker-compose podman kubectl helm terraform aws gcloud az vercel netlify fly heroku wrangler': '',
}).flatMap(([programs, verbs]) =>
  programs.split(' ').flatMap((program) => verbs.split(/\s+/).map((verb) => `${program} ${verb}`.trim())),
);

/** What the sandbox lets Codex change, where `/project` stands for the project. */
export const WRITABLE = /^\/(?:tmp\/|project\/(?!\.(?:git|codex|agents)(?:\/|$)))/;
