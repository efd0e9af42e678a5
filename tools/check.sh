#!/usr/bin/env bash
# Usage: tools/check.sh [--sanitize]
# Installs what is missing, builds into build/, and runs every test.
# --sanitize does so under AddressSanitizer and UndefinedBehaviorSanitizer, in build/sanitize/.
# Outside Debian 12, set MLIR_DIR to the folder of MLIR 22's MLIRConfig.cmake.

# shellcheck source=tools/scripts/common.sh
source "$(dirname "$0")/scripts/common.sh"
job=check
[[ ${1-} == --sanitize ]] && job=sanitize && shift
reject_arguments "$@"

use_toolchain $job
use_venv
package=python
preload=(env)
if [[ $job == sanitize ]]; then
  build=$build/sanitize
  package=$build/python
  configure -DEXG_ENABLE_SANITIZERS=ON
  # Upstream's libraries would not unpoison what their headers poison. No test expects this exit status.
  export ASAN_OPTIONS=allow_user_poisoning=0:allocator_may_return_null=1:exitcode=99
  export UBSAN_OPTIONS=print_stacktrace=1:exitcode=99
  # Python and mlir-opt load instrumented libraries. They and the compilers leak, so only the unit tests look for leaks.
  preload+=(LD_PRELOAD="$(cached EXG_SANITIZER_RUNTIME)" ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0")
else
  configure
fi
require_gtest
build_targets all

step "unit tests" "$build/bin/exg-unit-tests" --gtest_brief=1
step "lit tests" "${preload[@]}" cmake --build "$build" --target check-exg
step "Python tests" "${preload[@]}" EXG_BIN="$build/bin" "$venv/bin/python" -m pytest --numprocesses="$(cores)" \
  --override-ini=pythonpath="$package" test/python
finish
