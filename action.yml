name: Headwater preflight
description: Says what a pull request would break in the tables that its SQL, dbt and Python make.
branding: {icon: shield, color: blue}
inputs:
  path:
    description: The folder to check.
    default: .
  base:
    description: The commit, or the branch of origin, to compare with.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  strict:
    description: Also fail if it cannot tell whether anything breaks.
    default: "false"
  comment:
    description: Keep one comment on the pull request up to date.
    default: "true"
  url:
    description: A Headwater server, which adds the consumers that it knows.
    default: ""
  token:
    description: A token for that server, which needs only to read.
    default: ""
  github-token:
    description: For the comment.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with: {python-version: "3.12", update-environment: false}
    - name: Install Headwater
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/headwater"
        "$RUNNER_TEMP/headwater/bin/pip" install --quiet -c "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
    - name: Check the change
      shell: bash
      env:
        FOLDER: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        STRICT: ${{ inputs.strict }}
        HEADWATER_URL: ${{ inputs.url }}
        HEADWATER_TOKEN: ${{ inputs.token }}
      run: |
        if ! git rev-parse --quiet --verify --end-of-options "$BASE^{commit}" > /dev/null; then
          git fetch --quiet --no-tags --depth=1 --end-of-options origin "$BASE"
          BASE=FETCH_HEAD
        fi
        report="$RUNNER_TEMP/preflight.md"
        rm -f "$report"
        options=(--base "$BASE" --format github --comment "$report")
        if [ "$STRICT" = true ]; then options+=(--strict); fi
        status=0
        "$RUNNER_TEMP/headwater/bin/headwater" preflight "${options[@]}" -- "$FOLDER" || status=$?
        # The comment on an earlier commit must not go on saying that nothing breaks.
        [ -s "$report" ] || echo "### Headwater preflight: It did not finish. See the job's log." > "$report"
        cat "$report" >> "$GITHUB_STEP_SUMMARY"
        exit "$status"
    - name: Comment
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request.number }}
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.github-token }}
        NUMBER: ${{ github.event.pull_request.number }}
        FOLDER: ${{ inputs.path }}
      run: |
        report="$RUNNER_TEMP/preflight.md"
        [ -s "$report" ] || exit 0
        mark="<!-- headwater preflight $(printf %s "$FOLDER" | git hash-object --stdin) -->"
        printf '\n%s\n' "$mark" >> "$report"
        issues="repos/$GITHUB_REPOSITORY/issues"
        id=$(gh api --paginate "$issues/$NUMBER/comments" --jq ".[] | select(.body | contains(\"$mark\")) | .id" | sed -n 1p) || true
        if [ -n "$id" ]; then call=(-X PATCH "$issues/comments/$id"); else call=("$issues/$NUMBER/comments"); fi
        gh api --silent "${call[@]}" -F "body=@$report" ||
          echo "::notice::The comment needs 'pull-requests: write'. The job's summary has the report."
