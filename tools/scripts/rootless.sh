# shellcheck shell=bash
# Unpacks Debian's packages under build/toolchain, for a user who cannot install them.
#
# The packages come with everything they depend on, installed or not. LLVM's CMake files and clang's search paths
# assume one prefix, so a toolchain that is half here and half in /usr would not work.

toolchain=$build/toolchain
sysroot=$toolchain/root
libraries=$sysroot/usr/lib/llvm-22/lib

# apt with the system's sources and keys, but none of its state or hooks (which need root).
private_apt() {
  apt-get -q -c "$toolchain/apt/apt.conf" "$@"
}

download_packages() {
  mkdir -p "$toolchain"/apt/{lists,archives}/partial
  : >"$toolchain/apt/status"
  cat >"$toolchain/apt/apt.conf" <<END
Dir::State "$toolchain/apt";
Dir::State::status "$toolchain/apt/status";
Dir::Cache "$toolchain/apt";
Debug::NoLocking "true";
#clear APT::Update;
END
  private_apt update || say "Some package lists are stale; trying anyway"
  private_apt install --download-only --yes --no-install-recommends "$@" || die_unavailable "$@"
}

unpack_packages() {
  local deb link
  mkdir -p "$sysroot" "$toolchain/unpacked"
  for deb in "$toolchain"/apt/archives/*.deb; do
    [[ -e $toolchain/unpacked/${deb##*/} ]] && continue
    dpkg-deb --extract "$deb" "$sysroot"
    : >"$toolchain/unpacked/${deb##*/}"
  done

  # Links and scripts that name /usr mean the unpacked one.
  find "$sysroot" -type l \( -lname '/usr/*' -o -lname '/lib*' \) ! -lname "$sysroot/*" -print0 |
    while IFS= read -rd '' link; do ln -sfn "$sysroot$(readlink "$link")" "$link"; done
  sed -i -e '1s|.*|#!/usr/bin/env python3|' -e "s|\"/usr/lib/llvm-22/utils|\"$sysroot/usr/lib/llvm-22/utils|" \
    "$sysroot/usr/lib/llvm-22/bin/lit"
}

# Gathers the shared libraries that the system lacks in LLVM's library folder, which LLVM's own libraries search. The
# rest must not be loaded: a second libc would not match the system's loader.
link_missing_libraries() {
  local library
  for library in "$sysroot"/{,usr/}lib/*-linux-gnu*/{*.so.*,*-system.so}; do
    [[ ! -e $library || -e ${library#"$sysroot"} || -e $libraries/${library##*/} ]] || ln -sf "$library" "$libraries"
  done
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
  local package
  for package; do
    grep -qsxF "$package" "$toolchain/packages" && continue
    say "No root access: unpacking the toolchain into build/toolchain"
    download_packages "$@"
    unpack_packages
    link_missing_libraries
    write_environment
    printf '%s\n' "$@" >>"$toolchain/packages"
    break
  done

  # shellcheck source=/dev/null
  source "$toolchain/env.sh"
  # Not CMAKE_SYSROOT, which strips itself from run paths. An old-style RPATH also serves the libraries' own
  # dependencies, so the tools we build run without env.sh.
  export CFLAGS="--sysroot=$sysroot ${CFLAGS-}" CXXFLAGS="--sysroot=$sysroot ${CXXFLAGS-}"
  export LDFLAGS="-Wl,--disable-new-dtags,-rpath,$libraries ${LDFLAGS-}"
  export CMAKE_PREFIX_PATH=$sysroot/usr${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
}
