// What Claude Code does with a call under some rules. A test plays these in the real one; another holds us to them.
// A call is a shell command, or `[tool, path]`. `stricter` are the calls that Claude runs and we refuse.

const list = (text) => text.trim().split(/\s*\n\s*|\s{2,}/);
const onDotEnv = (programs) => list(programs).map((program) => `${program} .env`);
const reads = (paths) => paths.split(' ').map((path) => ['Read', path]);
const filesAt = (calls) => Object.fromEntries(calls.map(([, path]) => [path, 'text\n']));

const deniedPaths = reads(
  '.env .ENV sub/.env x.pem a/b/k c/k sub/c/k d/k top e/f.txt g/x g/y/z h/k sub/h/k x.key x.{b1,b2} ~/.claude/u ~/hh ' +
    'abs/k #n i/k sub/i/k j.md sub/j.md app/i/p m/k linked',
);
const openPaths = reads(
  '../o/.env ../o/x.pem sub/a/b/k sub/d/k sub/top sub/e/f.txt sub/g/x ok.key x.b1 ../up/k u ~/z/hh app/[id]/p sub/m/k',
);

export const DENY_CASES = {
  'a command in any shape': {
    deny: () => ['Bash(bad x:*)'],
    refused: [
      ...list(String.raw`
        bad x  "bad" x  bad 'x'  b\ad x  /usr/bin/bad x  ./bad x  A=1 bad x  bad x > f  bad > f x  > f bad x
        env bad x  env A=1 bad x  env -i -u B bad x  sudo bad x  sudo -u me bad x  doas bad x  time bad x
        timeout -s KILL 5 bad x  nohup bad x  stdbuf -oL bad x  command bad x  builtin bad x  exec bad x
        xargs bad x  xargs -n1 bad x  watch -h bad x  setsid bad x  flock lock bad x  nice -n 5 bad x
        (bad x)  { bad x; }  echo $(bad x)  echo "$(bad x)"  cat <(bad x)  ! bad x  bad x &  true | bad x
        if true; then bad x; fi  for i in 1; do bad x; done  f() { bad x; }  case a in a) bad x;; esac
        C=bad; $C x  bad x "`),
      'bad  x',
      'bad\tx y',
      'bad \\\n x',
      'echo `bad x`',
      'cat <<E\n$(bad x)\nE',
    ],
    stricter: [
      ...list(
        String.raw`bash -c "bad x"  sh -c 'true; bad x'  eval bad x  echo bad x | sh  find . -name no -exec bad x {} \;`,
      ),
      'bash <<E\nbad x\nE',
    ],
    run: [
      ...list(
        `bad xy  BAD x  command -v bad x  echo "bad x"  echo bad x  echo 'a; bad x'  # bad x  bad $(echo x)  echo "`,
      ),
      'cat <<E\nbad x\nE',
      "cat <<'E'\n$(bad x)\nE",
    ],
  },

  'each form of a Bash specifier': {
    deny: () =>
      list(String.raw`
        Bash(ee x)  Bash(./pub.sh:*)  Bash(mm * end)  Bash(cc*)  Bash(CI=* mk *)  Bash(gg -C :* show:*)  Bash(hh run:*)
        Bash(aa * | sh)  Bash(q "a b")  Bash(r a b)  Bash(* --force)  Bash(ff * -f *)  Bash(echo * > out)  Bash(k\*k *)
        Bash(/opt/zz:*)  Bash(nice:*)  Bash(a && b)  Bash(export X=*)  Bash(git commit:*)  Bash(command:yy*)  bash(low)
        Bash(timeout:*)  Bash(*DROP*)  Bash(ww*|*sh)`),
    refused: [
      ...list(`
        ee x  ee x > f  ee x 2>&1  ee "x"  A=1 ee x  ee x | cat  ee x # c  ./pub.sh  X=1 ./pub.sh > log  mm a b end
        ccd  CI=1 mk a  gg -C :* show a  hh run  aa b | sh  aa b|sh  q "a b"  r "a b"  zz a --force  ff a -f b  k*k a
        /opt/zz  nice true  a && b  a&&b  export X=1  mm a 2>&1 | cat | echo end  timeout 1 true  cat <<< DROP
        ww x |& sh`),
      'mm "a\nb" end',
    ],
    stricter: ['true && aa b | sh'],
    run: list(`
      ee x y  pub.sh  bash ./pub.sh  mm end  mm a; echo end  mk a  gg -C d show a  hh run:test  q 'a b'  q a b  ff a -f
      echo a > out  kak a  zz  a  git -C . commit  yyy  low  true; mm a | echo end  true # DROP`),
  },

  'files that a command names': {
    deny: () => ['Read(./.env)', 'Read(secrets/**)', 'Read(~/private/**)', 'Edit(vault/**)'],
    files: {
      ...filesAt(reads('.env sub/.env secrets/k vault/k a.txt ~/private/p')),
      link: { link: '.env' },
      door: { link: 'vault' },
    },
    refused: [
      ...onDotEnv(`
        cat  head -n 5  tail  wc  sort  uniq  cut -c1  nl  tac  rev  od  strings  base64  file  stat  ls  md5sum  find
        diff a.txt  cmp a.txt  grep M  grep -f  rg M  sed -n p  awk 1  jq .  paste  tr a b <  git diff  git grep M
        timeout 5 cat  env cat`),
      ...list(`
        cp .env copy  mv .env moved  cat link  cat sub/.env  cat sub/../.env  cat nowhere/.env  grep --file=.env a.txt
        cat secrets/*  cat ~/private/p  cat $HOME/private/p  cat "$PWD/.env"  F=.env; cat $F  cd secrets && cat k
        ls secrets  grep -r M secrets  cp -r secrets copy
        echo x > vault/a  echo x >> vault/k  echo x | tee vault/b  touch vault/c  mkdir vault/e  cp a.txt vault
        sed -i s/a/b/ vault/k  echo x > door/i  cd vault && echo x > j  rm vault/k  mv vault/k m  mv a.txt vault/m
        mv vault v2  rm -rf vault  git -C . diff .env  rg M -g .env`),
    ],
    stricter: list(`
      more .env  /bin/cat .env  dd if=.env  cat .en*  cat */k  cat {.env,a.txt}  echo $(cat .env)  echo $(<.env)
      bash -c "cat .env"  (cd secrets; cat k)  ln -s ../a.txt vault/l  truncate -s 9 vault/k  sort -o vault/h a.txt
      dd if=a.txt of=vault/f  perl -pi -e 1 vault/k  git rm -q vault/k  git -C vault mv k ../moved`),
    run: [
      ...onDotEnv('echo  test -f  du  realpath  source  git add  git log --  touch  chmod 600  echo >>'),
      ...list(`
        grep .env a.txt  grep -e .env a.txt  grep -r M .  rg M  ls -R  ls *  find . -name k  cat vault/k  cp vault/k copy
        sed -n p vault/k  echo "cat .env"  echo "a > vault/x"  git commit -qm "rm vault/k"  rg M -g '!.env'  git rm -q --cached vault/k`),
    ],
  },

  'each anchor of a path': {
    deny: ({ repo }) => [
      ...list(`
        Read(.env)  Read(**/*.pem)  Read(a/b/**)  Read(./c/**)  Read(/d/**)  Read(/top)  Read(e/f.txt)  Read(g/*)  Read(h/)
        Read(*.key)  Read(!ok.key)  Read(*.{b1,b2})  Read(../up/**)  Read(~/hh)  Read(#n)  Read(i)  Read(./*.md)
        Read(app/[id]/p)  Read(m/**/*)  Read(/link)  Write(w1)  MultiEdit(w2)  Edit(w3)  Read(w4)  Grep(u)`),
      `Read(/${repo}/abs/**)`,
    ],
    userDeny: ['Read(/u)'],
    files: { ...filesAt([...deniedPaths, ...openPaths]), link: { link: 'linked' } },
    refused: [...deniedPaths, ['Write', 'w3'], ['Write', 'w4']],
    run: [...openPaths, ['Write', 'w1'], ['Write', 'w2']],
  },
};

/** For each call, the `if`s of this list for which Claude runs a hook. */
export const CONDITIONS = list(`
  Bash  Bash(git *)  Bash(git push *)  Bash(git push)  Bash(git status:*)|Bash(ls:*)  Bash|Write  *
  Write(*.py)  Edit(*.py)  Write(*.py)|Edit(*.py)  Write(src/**)  Write(/src/**)  Read(*.py)`);
const UNKNOWN_ARGUMENT = ['Bash', 'Bash(git push *)', 'Bash(git push)', 'Bash(git status:*)|Bash(ls:*)'];
export const CONDITION_CASES = [
  ['git status', ['Bash', 'Bash(git *)']],
  ['true && A=1 git push x', ['Bash', 'Bash(git *)', 'Bash(git push *)']],
  ['timeout 5 git push', ['Bash', 'Bash(git *)', 'Bash(git push *)', 'Bash(git push)']],
  ['/usr/bin/git push', ['Bash']],
  ['bash -c "git push"', ['Bash']],
  ['echo "git push"', ['Bash']],
  ['ls $HOME', ['Bash']],
  ['ls $UNSET', UNKNOWN_ARGUMENT],
  ['echo $(date)', UNKNOWN_ARGUMENT],
  ['$UNSET a', [...UNKNOWN_ARGUMENT, 'Bash(git *)']],
  [['Write', 'a.py'], ['Write(*.py)']],
  [['Write', '../outside.py'], ['Write(*.py)']],
  [
    ['Write', 'src/a.ts'],
    ['Write(src/**)', 'Write(/src/**)'],
  ],
  [['Write', 'pkg/src/a.ts'], []],
];

/** Which commands Claude runs with no rule and nobody to ask. */
export const READ_ONLY_CASES = {
  run: list(`
    ls -la  pwd  date +%F  whoami  echo a  printf a  cat a.txt  echo $HOME  ls *.txt  ls 2>/dev/null  ls 2>&1 | head
    git status  git diff HEAD  git log --oneline -5  git branch  git branch --show-current  git remote -v  git tag
    git rev-parse HEAD  git config --get user.name  git stash list  git ls-files  git show HEAD  find . -name a
    sed -n 1p a.txt  sort a.txt  which node  node --version  test -f a.txt && echo y  [ -f a.txt ] || true  du -sh .
    cd . && ls  if true; then ls; fi  timeout 5 ls  echo "On: $(git branch)"  echo $((1+1))  ls | xargs wc -l`),
  refused: list(`
    touch b  echo a > b  cat ../x  git branch x  git tag v1  git config user.name x  git -C . status  git diff --output=x
    find . -delete  find . -exec touch b +  sed -i s/a/b/ a.txt  sed "w b" a.txt  awk 1 a.txt  sort -o b a.txt
    uniq a.txt b  rg --pre=touch a  npm -v  env  printenv  echo $UNSET  echo $(date)  A=1 ls  ls | xargs cat  ls; touch b
    echo "$(pwd)"  echo "a $UNSET"  echo "a $(touch b)"  echo $((X+1))  ls | xargs -n1 head`),
};
