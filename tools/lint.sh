#!/usr/bin/env bash
# Usage: tools/lint.sh [--fix]
# Installs what is missing and runs the formatters, the linters and the type checker.
# --fix first reformats, and applies ruff's safe fixes.

# shellcheck source=tools/scripts/common.sh
source "$(dirname "$0")/scripts/common.sh"
fix=false
[[ ${1-} == --fix ]] && fix=true && shift
reject_arguments "$@"

use_toolchain lint
use_venv

cpp_files=()
while IFS= read -r file; do cpp_files+=("$file"); done < <(
  find docs include lib python tools test -type f \( -name '*.cpp' -o -name '*.c' -o -name '*.h' \) | sort
)

if $fix; then
  "$clang_format" -i "${cpp_files[@]}"
  "$venv/bin/python" -m ruff check --quiet --fix-only
  "$venv/bin/python" -m ruff format --quiet
fi

step clang-format "$clang_format" --dry-run --Werror "${cpp_files[@]}"
step "ruff format" "$venv/bin/python" -m ruff format --check
step "ruff check" "$venv/bin/python" -m ruff check
step mypy "$venv/bin/python" -m mypy

configure
require_gtest
build_targets exg-headers ExgExampleIncGen
step clang-tidy "$venv/bin/python" tools/scripts/tidy.py --build="$build" --jobs="$(cores)" \
  --clang-tidy="$clang_tidy" --clang-scan-deps="$clang_scan_deps" "${cpp_files[@]}"
finish
