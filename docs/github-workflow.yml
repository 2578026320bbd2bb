name: cc2codex
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm install --global "${SOURCE:?Set the repository variable CC2CODEX_SOURCE}"
        env:
          SOURCE: ${{ vars.CC2CODEX_SOURCE }}
      - run: cc2codex check
