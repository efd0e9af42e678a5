#!/usr/bin/env bash
# Usage: tools/check.sh [--all] [--sanitize]
# Installs what is missing, builds into build/, runs the tests, and lists all that did not run and why.
# --all runs every op test on the GPU simulator, not a seeded sample.
# --sanitize builds and tests under AddressSanitizer and UndefinedBehaviorSanitizer, in build/sanitize/.
# Outside Debian 12, set MLIR_DIR to the folder of MLIR 22's MLIRConfig.cmake.

# shellcheck source=tools/scripts/common.sh
source "$(dirname "$0")/scripts/common.sh"
source tools/scripts/omissions.sh
source tools/scripts/test_tools.sh
job=check
sample=--sample=0
for argument; do
  case $argument in
    --all) sample= ;;
    --sanitize) job=sanitize ;;
    *) reject_arguments "$argument" ;;
  esac
done

use_toolchain $job
use_venv
use_test_tools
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
  omit "they need a build of their own" "the tests under the sanitizers: tools/check.sh --sanitize"
fi
require_gtest
build_targets all

run_unit_tests() { "$build/bin/exg-unit-tests" --gtest_brief=1 --gtest_output="xml:$1"; }

run_lit() {
  "${preload[@]}" LIT_OPTS="${LIT_OPTS-} --xunit-xml-output=\"$1\"" cmake --build "$build" --target check-exg
}

run_pytest() {
  "${preload[@]}" EXG_BIN="$build/bin" "$venv/bin/python" -m pytest --numprocesses="$(cores)" -rfE \
    --override-ini=pythonpath="$package" --override-ini=junit_family=xunit1 --junit-xml="$1" "${@:2}" test/python
}

test_step "unit tests" run_unit_tests
test_step "lit tests" run_lit
test_step "Python tests" run_pytest
test_step "op tests on the GPU simulator" run_pytest --target=gpu-sim $sample
list_omissions
finish
