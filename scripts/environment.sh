# Shell functions that set up virtual environments. Source this file from the root of the repository.

# Compiling all of torch at install takes minutes, so Python compiles what is used, and must be allowed to keep it.
unset PYTHONDONTWRITEBYTECODE

# environment FOLDER PIP-ARGUMENTS...: make it with $PYTHON, and install, unless nothing has changed since last time.
environment() {
    folder=$1
    shift
    stamp="$* $(cat pyproject.toml tests/requirements*.txt | cksum)"
    [ -x "$folder/bin/pip" ] || "${PYTHON:-python3}" -m venv "$folder"
    if ! grep -qsxF -e "$stamp" "$folder/installed"; then
        echo "Installing into $folder ..." >&2
        "$folder/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile "$@"
        echo "$stamp" >>"$folder/installed"
    fi
}

# training_environment FOLDER: the test tools and the real training libraries.
training_environment() {
    environment "$1" -e ".[dev]" -r tests/requirements-training.txt
    environment "$1" --no-deps -r tests/requirements-no-deps.txt
}
