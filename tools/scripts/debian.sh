# shellcheck shell=bash
# Gets the toolchain from Debian 12's packages.

is_debian_12() {
  [[ -r /etc/os-release ]] && (source /etc/os-release && [[ ${ID-} == debian && ${VERSION_ID-} == 12 ]])
}

# debian_packages JOB: the packages for build, check, sanitize, lint or wheel.
debian_packages() {
  echo libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools clang-22 lld-22 ccache cmake ninja-build zlib1g-dev
  [[ $1 == build ]] || echo libgtest-dev python3 python3-dev python3-venv ca-certificates
  # The tests call cc and c++, which clang-22 does not provide.
  [[ $1 == build || $1 == lint ]] || { have cc && have c++; } || echo gcc g++
  [[ $1 != sanitize ]] || echo libclang-rt-22-dev
  [[ $1 != lint ]] || echo clang-format-22 clang-tidy-22 clang-tools-22
}

is_installed() { [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]; }

can_become_root() {
  ((EUID == 0)) && return
  have sudo || return
  sudo -n true 2>/dev/null && return
  [[ -t 0 ]] && say "sudo is needed to install $*; press Ctrl-D to go on without it" && sudo -v
}

install_packages() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  say "Installing $*"
  # One broken third-party source must not stop an install from Debian's own.
  "${apt[@]}" update || say "Some package lists are stale; trying anyway"
  "${apt[@]}" install --yes --no-install-recommends "$@"
}

die_unavailable() {
  die "apt could not get $*. LLVM 22 is in the bookworm-security suite: check that apt's sources list it."
}

# use_debian_toolchain JOB
use_debian_toolchain() {
  local package wanted=() missing=() prefix=
  for package in $(debian_packages "$1"); do
    wanted+=("$package")
    is_installed "$package" || missing+=("$package")
  done

  # Once unpacked, the private toolchain stays in use: going back and forth would rebuild everything.
  if [[ -d $sysroot ]] || { ((${#missing[@]})) && ! can_become_root "${missing[@]}"; }; then
    use_rootless_toolchain "${wanted[@]}"
    prefix=$sysroot
  elif ((${#missing[@]})); then
    install_packages "${missing[@]}" || die_unavailable "${missing[@]}"
  fi

  MLIR_DIR=$prefix/usr/lib/llvm-22/lib/cmake/mlir
  CC=$prefix/usr/bin/clang-22
  CXX=$prefix/usr/bin/clang++-22
  python=$prefix/usr/bin/python3
  clang_format=$prefix/usr/bin/clang-format-22
  clang_tidy=$prefix/usr/bin/clang-tidy-22
  clang_scan_deps=$prefix/usr/bin/clang-scan-deps-22
}
