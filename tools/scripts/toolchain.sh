# shellcheck shell=bash
# Chooses the toolchain: Debian 12's, or the user's own.

# Prints the first of the arguments that can be run.
first_command() {
  local name
  for name; do command -v "$name" && return; done
  return 1
}

# Prints the path of an LLVM 22 tool. Other versions format and warn differently.
llvm_tool() {
  local name
  for name in "$1-22" "$llvm_bin/$1" "$1"; do
    have "$name" && [[ $("$name" --version) == *"version 22."* ]] && command -v "$name" && return
  done
  return 1
}

has_mlir_22() { grep -qs 'LLVM_VERSION 22\.' "$MLIR_DIR/MLIRConfig.cmake"; }

# use_own_toolchain JOB: installs nothing, and lists everything that is missing at once.
use_own_toolchain() {
  local needs=() config llvm_bin tool
  if [[ -z ${MLIR_DIR-} ]] && config=$(first_command llvm-config-22 llvm-config); then
    MLIR_DIR=$("$config" --libdir)/cmake/mlir
  fi
  MLIR_DIR=${MLIR_DIR-}
  llvm_bin=$MLIR_DIR/../../../bin

  has_mlir_22 || needs+=("MLIR 22 with its headers, mlir-tblgen and the shared libraries libMLIR and libLLVM.
    Set MLIR_DIR to the folder of its MLIRConfig.cmake, as in PREFIX/lib/cmake/mlir${MLIR_DIR:+ (tried $MLIR_DIR)}")
  have cmake || needs+=("CMake")
  have ninja || needs+=("Ninja")
  CC=${CC:-$(llvm_tool clang || first_command cc)} || needs+=("a C compiler, on PATH or in CC")
  CXX=${CXX:-$(llvm_tool clang++ || first_command c++)} || needs+=("a C++ compiler (clang 22 is tested), on PATH or in CXX")

  if [[ $1 != build ]]; then
    python=python3
    "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
      needs+=("Python 3.11 or later as python3, with its headers and its venv module")
  fi
  if [[ $1 == check || $1 == sanitize ]]; then
    for tool in lit FileCheck; do
      first_command "$llvm_bin/$tool" "$llvm_bin/llvm-$tool" "$tool-22" "$tool" >/dev/null || needs+=("LLVM's $tool")
    done
    have cc || needs+=("a C compiler as cc, which the tests and exg-compile call")
  fi
  if [[ $1 == lint ]]; then
    clang_format=$(llvm_tool clang-format) || needs+=("clang-format 22")
    clang_tidy=$(llvm_tool clang-tidy) || needs+=("clang-tidy 22")
    clang_scan_deps=$(llvm_tool clang-scan-deps) || needs+=("clang-scan-deps 22")
  fi

  ((${#needs[@]} == 0)) || die "packages are installed only on Debian 12 with MLIR_DIR unset. Please provide:
$(printf '  - %s\n' "${needs[@]}")"
}

# use_toolchain JOB: makes the tools for build, check, sanitize, lint or wheel available. Sets toolchain_kind, MLIR_DIR,
# CC and CXX; python for all but build; and clang_format, clang_tidy and clang_scan_deps for lint.
use_toolchain() {
  if [[ -z ${MLIR_DIR-} ]] && is_debian_12; then
    toolchain_kind=debian
    use_debian_toolchain "$1"
  else
    toolchain_kind=own
    use_own_toolchain "$1"
  fi
}
