# shellcheck shell=bash
# Keeps the pinned Python packages in build/venv.

venv=$build/venv

use_venv() {
  local pins=tools/scripts/requirements.txt pip=(-m pip)
  cmp -s "$pins" "$venv/requirements.txt" && "$venv/bin/python" -c '' 2>/dev/null && return
  say "Installing Python packages into build/venv"
  if [[ $python == "$sysroot"/* ]]; then
    # Debian's ensurepip looks for pip's wheel in /usr only.
    "$python" -m venv --clear --without-pip "$venv"
    pip=("$(printf '%s\n' "$sysroot"/usr/share/python-wheels/pip-*.whl | tail -n 1)/pip")
  else
    "$python" -m venv --clear "$venv"
  fi
  "$venv/bin/python" "${pip[@]}" install --quiet --disable-pip-version-check --requirement "$pins"
  cp "$pins" "$venv/requirements.txt"
}
