# shellcheck shell=bash
# Unpacks the toolchain under build/toolchain, for a user who cannot install it.
#
# LLVM's CMake files and clang's search paths assume one prefix, so a toolchain that is half here and half in /usr would
# not work.

toolchain=$build/toolchain
sysroot=$toolchain/root
# LLVM's own libraries search this folder.
libraries=$sysroot/usr/lib/llvm-22/lib

relocate_lit() {
  sed -i -e '1s|.*|#!/usr/bin/env python3|' -e "s|\"/usr/lib/llvm-22/utils|\"$sysroot/usr/lib/llvm-22/utils|" \
    "$sysroot/usr/lib/llvm-22/bin/lit"
}

# provide_compiler NAME PROGRAM: makes cc or c++, which Debian leaves to a package's install script.
provide_compiler() {
  [[ ! -x $sysroot/usr/bin/$2 ]] || write_wrapper "$sysroot/usr/bin/$1" "$sysroot/usr/bin/$2" --sysroot="$sysroot"
}

write_environment() {
  cat >"$toolchain/env.sh" <<END
# Source this to run cmake, ninja or LLVM's tools by hand.
export PATH="$sysroot/usr/lib/llvm-22/bin:\$PATH:$sysroot/usr/bin"
export LD_LIBRARY_PATH="$libraries\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}"
END
}

# use_rootless_toolchain PACKAGE...
use_rootless_toolchain() {
  [[ $toolchain != *[[:space:]:,]* ]] || die "installing without root needs a path free of spaces, colons and commas"
  if ! has_unpacked "$toolchain" "$@"; then
    say "No root access: unpacking the toolchain into build/toolchain"
    download_packages "$toolchain" "$@" || die_unavailable "$@"
    unpack_downloads "$toolchain"
    link_missing_libraries "$sysroot" "$libraries"
    relocate_lit
    provide_compiler cc gcc
    provide_compiler c++ g++
    write_environment
    mark_unpacked "$toolchain" "$@"
  fi

  # shellcheck source=/dev/null
  source "$toolchain/env.sh"
  # Not CMAKE_SYSROOT, which strips itself from run paths. An old-style RPATH also serves the libraries' own
  # dependencies, so the tools we build run without env.sh.
  export CFLAGS="--sysroot=$sysroot ${CFLAGS-}" CXXFLAGS="--sysroot=$sysroot ${CXXFLAGS-}"
  export LDFLAGS="-Wl,--disable-new-dtags,-rpath,$libraries ${LDFLAGS-}"
  export CMAKE_PREFIX_PATH=$sysroot/usr${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
}
