#!/usr/bin/env bash
# Usage: tools/wheel.sh
# Installs what is missing, builds a wheel that holds LLVM and MLIR into build/wheel/, and tries it in a new environment.
# Outside Debian 12, set MLIR_DIR to the folder of MLIR 22's MLIRConfig.cmake.

# shellcheck source=tools/scripts/common.sh
source "$(dirname "$0")/scripts/common.sh"
reject_arguments "$@"

use_toolchain wheel
work=$build/wheel-work
install_venv "$work/tools" tools/scripts/requirements-wheel.txt
rm -rf "$work"/{plain,trial} "$build/wheel"

say "Building"
CC=$CC CXX=$CXX MLIR_DIR=$MLIR_DIR "$work/tools/bin/python" -m build --wheel --no-isolation --outdir "$work/plain" \
  --config-setting=build-dir="$work/cmake"

say "Adding the libraries that it loads"
PATH=$work/tools/bin:$PATH auditwheel repair --zip-compression-level 9 --wheel-dir "$build/wheel" "$work"/plain/*.whl
wheel=$(echo "$build"/wheel/*.whl)

say "Trying it"
install_venv "$work/trial" /dev/null "${wheel}[onnx,jax]"
"$work/trial/bin/python" -I tools/scripts/try_wheel.py "$wheel"
say "${wheel#"$PWD"/}"
