# shellcheck shell=bash
# Gets the tools that only some tests need. If one cannot be had, the run goes on and its tests skip.

test_tools=$build/test-tools

test_packages() {
  echo qemu-user valgrind
  echo make qemu-system-arm gcc-arm-none-eabi libnewlib-arm-none-eabi gcc-arm-linux-gnueabihf libc6-dev-armhf-cross
  [[ $(dpkg --print-architecture) == arm64 ]] || echo gcc-aarch64-linux-gnu libc6-dev-arm64-cross
}

# wrap_test_tool NAME [FLAG...]: puts an unpacked program into build/test-tools/bin.
wrap_test_tool() {
  local program=$test_tools/root/usr/bin/$1
  [[ ! -x $program ]] || write_wrapper "$test_tools/bin/$1" env LD_LIBRARY_PATH="$test_tools/lib" "$program" "${@:2}"
}

# Debian leaves the links from GCC's folder to newlib to a package's install script.
wrap_newlib_compiler() {
  local usr=$test_tools/root/usr
  [[ -d $usr/lib/arm-none-eabi/newlib ]] || return 0
  ln -sfn newlib "$usr/lib/arm-none-eabi/lib" &&
    ln -sfn "$usr/include/newlib" "$usr/lib/arm-none-eabi/include" &&
    wrap_test_tool arm-none-eabi-gcc
}

# Helgrind finds pthread_create only through libc's debug symbols. Those that come with Valgrind belong to the unpacked
# libc, which may be newer than the system's, so programs run on that one.
wrap_valgrind() {
  local root=$test_tools/root loader
  [[ -x $root/usr/bin/valgrind ]] || return 0
  loader=$(printf '%s\n' "$root"/lib/*-linux-gnu/ld-linux-*)
  ln -sf "$root"/usr/lib/debug/.build-id/*/*.debug "${loader%/*}" || return
  # shellcheck disable=SC2016
  write_wrapper "$test_tools/bin/valgrind" env VALGRIND_LIB="$root/usr/libexec/valgrind" bash -c '
    loader=$1 && shift
    while [[ ${1-} == -* ]]; do options+=("$1") && shift; done
    exec "$0" "${options[@]}" "$loader" --library-path "${loader%/*}" "$@"' "$root/usr/bin/valgrind" "$loader"
}

wrap_test_tools() {
  local root=$test_tools/root name
  for name in make qemu-{aarch64,arm,riscv32,riscv64,x86_64,system-arm} arm-none-eabi-{nm,size}; do
    wrap_test_tool "$name" || return
  done
  wrap_test_tool aarch64-linux-gnu-gcc --sysroot="$root" &&
    wrap_test_tool arm-linux-gnueabihf-gcc --sysroot="$root" &&
    wrap_newlib_compiler &&
    wrap_valgrind
}

# unpack_test_tools PACKAGE...
unpack_test_tools() {
  has_unpacked "$test_tools" "$@" && return
  say "No root access: unpacking $* into build/test-tools"
  mkdir -p "$test_tools"/{bin,lib} &&
    download_packages "$test_tools" "$@" &&
    unpack_downloads "$test_tools" &&
    link_missing_libraries "$test_tools/root" "$test_tools/lib" &&
    wrap_test_tools &&
    mark_unpacked "$test_tools" "$@"
}

use_qemu_and_valgrind() {
  local package missing=()
  [[ $toolchain_kind == debian ]] || return 0
  for package in $(test_packages); do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  # One who went without root before is not asked for a password again.
  if [[ -d $sysroot || -d $test_tools ]] || ! can_become_root "${missing[@]}"; then
    unpack_test_tools "${missing[@]}" && PATH=$test_tools/bin:$PATH && return
  else
    install_packages "${missing[@]}" && return
  fi
  omit "apt could not get them" "the packages ${missing[*]}"
}

# install_wheels FOLDER PINS: never builds from source, which would take longer than the tests.
install_wheels() {
  install_venv "$1" "$2" --only-binary=:all: && return
  omit "pip could not install them" "the packages of $2"
  return 1
}

use_tosa_tools() {
  if [[ -z ${EXG_TOSA_VENV-} ]] && install_wheels "$build/tosa-tools" tools/scripts/requirements-tosa.txt; then
    export EXG_TOSA_VENV=$build/tosa-tools
  fi
}

use_cuda_toolkit() {
  local wheels=$build/cuda-wheels toolkit
  toolkit=$("$venv/bin/python" test/python/support/toolkit.py)
  if [[ -z $toolkit ]] && install_wheels "$wheels" tools/scripts/requirements-cuda.txt; then
    ln -sfn "$wheels"/lib/python*/site-packages/nvidia/cu13 "$build/cuda"
    export CUDA_ROOT=$build/cuda
  fi
}

use_test_tools() {
  use_qemu_and_valgrind
  use_tosa_tools
  use_cuda_toolkit
  # For lit and mlir-runner.
  PATH+=:$MLIR_DIR/../../../bin
}
