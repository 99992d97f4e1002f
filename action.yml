name: archproof
description: Checks that the code obeys its declared architecture.

inputs:
  path:
    description: The folder of the project.
    default: .
  spec:
    description: The spec, if it is not architecture.ag in that folder.
    default: ""
  base:
    description: >-
      Report only what is new since this git ref. By default a pull request's base; on other
      events, or if empty, the whole tree is checked.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  locked:
    description: With a base, take the spec, waivers and baseline from it (true or false).
    default: "false"
  strict:
    description: Probable facts block, and a gap that could hide a violation fails (true or false).
    default: "false"
  upload-sarif:
    description: "Upload to code scanning (true or false). Needs `security-events: write`."
    default: "false"
  category:
    description: Tells several uploads of one commit apart.
    default: archproof

outputs:
  status:
    description: 0 passed, 1 violations found, 2 could not check.
    value: ${{ steps.check.outputs.status }}
  sarif:
    description: The path of the SARIF file, if there was a verdict.
    value: ${{ steps.check.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install archproof
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I: a module of the checked repository must not stand in for venv or pip.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/archproof"
        "$RUNNER_TEMP/archproof/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"

    - id: check
      name: Check the architecture
      shell: bash
      env:
        PROJECT: ${{ inputs.path }}
        SPEC: ${{ inputs.spec }}
        BASE: ${{ inputs.base }}
        LOCKED: ${{ inputs.locked }}
        STRICT: ${{ inputs.strict }}
        UPLOAD: ${{ inputs.upload-sarif }}
      run: |
        for value in "$LOCKED" "$STRICT" "$UPLOAD"; do
          if [[ "$value" != true && "$value" != false ]]; then
            echo "::error title=archproof::locked, strict and upload-sarif must be true or false"
            exit 2
          fi
        done
        command=("$RUNNER_TEMP/archproof/bin/archproof" check)
        if [[ -n "$SPEC" ]]; then command+=("--spec=$SPEC"); fi
        if [[ -n "$BASE" ]]; then command+=("--diff=$BASE"); fi
        if [[ -n "$BASE" && "$LOCKED" == true ]]; then command+=(--locked); fi
        if [[ "$STRICT" == true ]]; then command+=(--strict); fi
        status=0
        "${command[@]}" --format=github -- "$PROJECT" || status=$?
        echo "status=$status" >> "$GITHUB_OUTPUT"
        # This run reads the first one's cache, and any error has just been shown.
        sarif="$(mktemp -d "$RUNNER_TEMP/archproof-XXXXXX")/archproof.sarif"
        "${command[@]}" --format=sarif -- "$PROJECT" > "$sarif" 2> /dev/null || true
        if [[ -s "$sarif" ]]; then echo "sarif=$sarif" >> "$GITHUB_OUTPUT"; fi

    - if: inputs.upload-sarif == 'true' && steps.check.outputs.sarif != ''
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
        category: ${{ inputs.category }}

    - name: Give the verdict
      shell: bash
      env:
        STATUS: ${{ steps.check.outputs.status }}
      run: exit "$STATUS"
