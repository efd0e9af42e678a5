#!/usr/bin/env bash
# Usage: tools/quickstart.sh
# Installs what is missing, builds the commands and libraries into build/, and runs an example.
# Outside Debian 12, set MLIR_DIR to the folder of MLIR 22's MLIRConfig.cmake.

# shellcheck source=tools/scripts/common.sh
source "$(dirname "$0")/scripts/common.sh"
reject_arguments "$@"

use_toolchain build
configure
build_targets exg-products

say "build/bin/exg-run docs/examples/collatz.mlir"
build/bin/exg-run docs/examples/collatz.mlir
