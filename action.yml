name: resumelint
description: Annotate the ways a training script fails to resume, and put the inventory of its state in the job's summary.

inputs:
  paths:
    description: The files and folders to check, one to a line.
    default: "."
  config:
    description: A configuration file to use for every file.
    default: ""
  select:
    description: Run only these rules, with commas between them.
    default: ""
  extend-select:
    description: Run these rules too.
    default: ""
  ignore:
    description: Do not run these rules.
    default: ""
  baseline:
    description: Leave out the findings recorded in this file.
    default: ""
  fail-on:
    description: The least severity that fails the step, which is warning, error or never.
    default: warning

# No script holds an expression: every value comes through the environment, so none can be taken for code.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - id: install
      name: Install resumelint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        folder=$(mktemp -d "$RUNNER_TEMP/resumelint.XXXXXX")
        # Without -I, a venv.py or a pip.py of the project's would be run.
        "$PYTHON" -I -m venv "$folder"
        bin=$folder/bin
        [ -d "$bin" ] || bin=$folder/Scripts
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        printf 'program=%s\n' "$bin/resumelint" >>"$GITHUB_OUTPUT"

    - id: check
      name: Run resumelint
      shell: bash
      env:
        PROGRAM: ${{ steps.install.outputs.program }}
        RESUMELINT_CACHE_DIR: ${{ runner.temp }}/resumelint-cache
        PYTHONIOENCODING: utf-8
        PATHS: ${{ inputs.paths }}
        CONFIG: ${{ inputs.config }}
        SELECT: ${{ inputs.select }}
        EXTEND_SELECT: ${{ inputs.extend-select }}
        IGNORE: ${{ inputs.ignore }}
        BASELINE: ${{ inputs.baseline }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        words=(--color=never)
        option() { [ -z "$2" ] || words+=("$1=$2"); }
        option --config "$CONFIG"
        option --select "$SELECT"
        option --extend-select "$EXTEND_SELECT"
        option --ignore "$IGNORE"
        option --baseline "$BASELINE"
        if [ "$FAIL_ON" = never ]; then words+=(--exit-zero); else option --fail-on "$FAIL_ON"; fi
        while read -r path; do
          case $path in
            "") ;;
            /* | [A-Za-z]:*) words+=("$path") ;;
            *) words+=("./$path") ;; # so that no path is taken for an option or a command
          esac
        done <<<"$PATHS"

        status=0
        "$PROGRAM" --output-format=github "${words[@]}" || status=$?

        # The cache answers this second run. Its errors go into the summary; the first run's status decides.
        inventory=$RUNNER_TEMP/resumelint-inventory.txt
        "$PROGRAM" --inventory "${words[@]}" >"$inventory" 2>&1 || true
        # An indented block is plain text, and unlike a fence, nothing in it can end it.
        # GitHub drops a summary of more than 1 MiB.
        {
          printf '## resumelint\n\n'
          LC_ALL=C awk '
            (size += length + 5) > 1000000 { print "\nThe rest is cut. Run resumelint --inventory to see it."; exit }
            { print "    " $0 }
          ' <"$inventory"
        } >>"$GITHUB_STEP_SUMMARY"
        exit "$status"
