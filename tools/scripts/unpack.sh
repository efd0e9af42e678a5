# shellcheck shell=bash
# Unpacks Debian's packages into a folder, for a user who cannot install them.
#
# The packages come with everything they depend on, installed or not, so FOLDER/root is a whole system for a compiler's
# --sysroot. Callers may test the status, which turns off `set -e`, so each failure is passed on by hand.

# has_unpacked FOLDER PACKAGE...
has_unpacked() {
  local package
  for package in "${@:2}"; do grep -qsxF "$package" "$1/packages" || return; done
}

# mark_unpacked FOLDER PACKAGE...: comes last, so that an interrupted run starts again.
mark_unpacked() { printf '%s\n' "${@:2}" >>"$1/packages"; }

# download_packages FOLDER PACKAGE...: uses the system's sources and keys, but not its state or hooks, which need root.
download_packages() {
  local state=$1/apt
  mkdir -p "$state"/{lists,archives}/partial || return
  : >"$state/status"
  cat >"$state/apt.conf" <<END
Dir::State "$state";
Dir::State::status "$state/status";
Dir::Cache "$state";
Debug::NoLocking "true";
#clear APT::Update;
END
  apt-get -q -c "$state/apt.conf" update || say "Some package lists are stale; trying anyway"
  apt-get -q -c "$state/apt.conf" install --download-only --yes --no-install-recommends "${@:2}"
}

# unpack_downloads FOLDER
unpack_downloads() {
  local root=$1/root deb link
  mkdir -p "$root" "$1/unpacked" || return
  for deb in "$1"/apt/archives/*.deb; do
    [[ -e $1/unpacked/${deb##*/} ]] && continue
    dpkg-deb --extract "$deb" "$root" || return
    : >"$1/unpacked/${deb##*/}"
  done

  # Links that name /usr mean the unpacked one.
  find "$root" -type l \( -lname '/usr/*' -o -lname '/lib*' \) ! -lname "$root/*" -print0 |
    while IFS= read -rd '' link; do ln -sfn "$root$(readlink "$link")" "$link"; done
}

# link_missing_libraries ROOT FOLDER: gathers the shared libraries that the system lacks. The rest must not be loaded: a
# second libc would not match the system's loader.
link_missing_libraries() {
  local library
  for library in "$1"/{,usr/}lib/*-linux-gnu*/{*.so.*,*-system.so,*-arm64.so,*-armhf.so}; do
    [[ ! -e $library || -e ${library#"$1"} || -e $2/${library##*/} ]] || ln -sf "$library" "$2"
  done
}

# write_wrapper PATH WORD...: makes a command that runs the words, followed by its own arguments.
write_wrapper() {
  printf '#!/bin/bash\nexec %s"$@"\n' "$(printf '%q ' "${@:2}")" >"$1" && chmod +x "$1"
}
