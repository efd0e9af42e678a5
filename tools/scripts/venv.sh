# shellcheck shell=bash
# Keeps pinned Python packages in virtual environments under build/.

venv=$build/venv

# install_venv FOLDER PINS [PIP_OPTION...]
install_venv() {
  local folder=$1 pins=$2 pip=(-m pip)
  cmp -s "$pins" "$folder/requirements.txt" && "$folder/bin/python" -c '' 2>/dev/null && return
  say "Installing Python packages into ${folder#"$PWD"/}"
  if [[ $python == "$sysroot"/* ]]; then
    # Debian's ensurepip looks for pip's wheel in /usr only.
    "$python" -m venv --clear --without-pip "$folder" || return
    pip=("$(printf '%s\n' "$sysroot"/usr/share/python-wheels/pip-*.whl | tail -n 1)/pip")
  else
    "$python" -m venv --clear "$folder" || return
  fi
  "$folder/bin/python" "${pip[@]}" install --quiet --disable-pip-version-check --requirement "$pins" "${@:3}" &&
    cp "$pins" "$folder/requirements.txt"
}

use_venv() { install_venv "$venv" tools/scripts/requirements.txt; }
