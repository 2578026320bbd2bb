name: cc2codex check
description: Fails when the Codex output is stale, and sums up what a pull request changes for Codex
inputs:
  directory:
    description: The project's folder, in the repository or in the workspace
    default: .
  strict:
    description: Also fail when an item is manual or invalid, or a committed config switches hooks off
    default: 'false'
runs:
  using: composite
  steps:
    - name: See what the job lacks
      id: lacks
      shell: bash
      run: |
        # actions/checkout empties the workspace, so it runs only in an empty one.
        [ -n "$(ls -A)" ] || echo checkout=true >> "$GITHUB_OUTPUT"
        node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' || echo node=true >> "$GITHUB_OUTPUT"
    - if: steps.lacks.outputs.checkout == 'true'
      uses: actions/checkout@v4
      with:
        fetch-depth: 2
        persist-credentials: false
    - if: steps.lacks.outputs.node == 'true'
      uses: actions/setup-node@v4
      with:
        node-version: 22
    - name: Build cc2codex
      shell: bash
      run: cd "$GITHUB_ACTION_PATH" && node scripts/prepare.mjs
    - name: Check the Codex output
      shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
        STRICT: ${{ inputs.strict }}
        BASE: ${{ github.event.pull_request.base.sha }}
      run: |
        top=$DIRECTORY
        until [ -e "$top/.git" ] || [ "$top" = "$(dirname -- "$top")" ]; do top=$(dirname -- "$top"); done
        if [ ! -e "$top/.git" ] && [ ! -d "$DIRECTORY/.codex" ]; then
          # The job may have checked the repository out under a `path`.
          found=()
          while IFS= read -r -d '' dot_git; do
            origin=$(git -C "${dot_git%/.git}" config remote.origin.url || true)
            if [[ ${origin%.git} == *[/:]"$GITHUB_REPOSITORY" ]]; then found+=("${dot_git%/.git}"); fi
          done < <(find . -maxdepth 6 -name node_modules -prune -o -name .git -prune -print0)
          if [ "${#found[@]}" != 1 ]; then
            echo "::error title=cc2codex::The workspace has ${#found[@]} checkouts of this repository. Check it out before this step, and set 'directory' to the project's folder in the workspace."
            exit 1
          fi
          cd "${found[0]}"
        fi
        cd -- "$DIRECTORY"
        flags=(--directory .)
        if [ "$STRICT" = true ]; then flags+=(--strict); fi
        if [ -n "$BASE" ]; then
          # GitHub's trial merge has the base as it is now for its first parent. The event may name an older one.
          if [ "$GITHUB_EVENT_NAME" = pull_request ] && [ "$(git rev-parse HEAD)" = "$GITHUB_SHA" ]; then
            BASE=$(git cat-file commit HEAD | awk '$1 == "parent" && !seen++ { print $2 }')
          fi
          if git cat-file -e "$BASE" 2> /dev/null || git fetch --quiet --no-tags --depth=1 origin "$BASE"; then
            flags+=(--since "$BASE")
          else
            echo '::warning title=cc2codex::The base commit could not be fetched, so the summary lacks what this pull request changes.'
          fi
        fi
        node "$GITHUB_ACTION_PATH/bin/cc2codex.js" check "${flags[@]}"
