#!/usr/bin/env bash
# Usage: tools/check.sh
# Installs what is missing, builds into build/, and runs every test.
# Outside Debian 12, set MLIR_DIR to the folder of MLIR 22's MLIRConfig.cmake.

# shellcheck source=tools/scripts/common.sh
source "$(dirname "$0")/scripts/common.sh"
reject_arguments "$@"

use_toolchain check
use_venv
configure
require_gtest
build_targets all

step "unit tests" build/bin/exg-unit-tests --gtest_brief=1
step "lit tests" build_targets check-exg
step "Python tests" env EXG_BIN="$build/bin" "$venv/bin/python" -m pytest --numprocesses="$(cores)" test/python
finish
