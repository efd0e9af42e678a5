# shellcheck shell=bash
# Configures and builds in build/.

cores() { nproc 2>/dev/null || getconf _NPROCESSORS_ONLN; }

# Prints the value of a variable in CMake's cache.
cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

# configure [OPTION...]
configure() {
  local options=()
  # A working configuration for the same MLIR keeps its owner's choices, such as a debug build.
  if ! [[ -f $build/build.ninja && $(cached MLIR_DIR) -ef $MLIR_DIR ]]; then
    rm -f "$build"/{CMakeCache.txt,build.ninja}
    options=(-G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_COMPILER="$CC" -DCMAKE_CXX_COMPILER="$CXX"
      -DMLIR_DIR="$MLIR_DIR")
  fi
  [[ ! -x $venv/bin/python ]] || options+=(-DEXG_ENABLE_PYTHON=ON -DPython_EXECUTABLE="$venv/bin/python")
  say "Configuring"
  mkdir -p "$build"
  # Runs every time, so that it notices packages installed since. LLVM's search for optional libraries is noise.
  cmake -S . -B "$build" ${options[@]+"${options[@]}"} "$@" >"$build/configure.log" 2>&1 || {
    cat "$build/configure.log" >&2
    die "CMake could not configure the project"
  }
}

require_gtest() {
  ninja -C "$build" -t query exg-unit-tests >/dev/null 2>&1 ||
    die "CMake did not find GoogleTest. Install it, or add its prefix to CMAKE_PREFIX_PATH."
}

build_targets() {
  say "Building $*"
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(cores)}" --target "$@"
}
