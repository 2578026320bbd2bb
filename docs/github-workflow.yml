name: cc2codex
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      # The repository that you install cc2codex from, at the tag or commit that your team runs.
      - uses: OWNER/cc2codex@COMMIT
