# shellcheck shell=bash
# What every script starts from. Sourcing it moves to the repository's root.

set -euo pipefail

cd -P "$(dirname "${BASH_SOURCE[0]}")/../.."
build=$PWD/build

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

# Prints the calling script's opening comment.
usage() { sed -n '2,/^$/s/^# \{0,1\}//p' "tools/${0##*/}"; }

reject_arguments() {
  case ${1-} in
    '') ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && die "unknown argument: $1" ;;
  esac
}

failed_steps=

# step NAME COMMAND...: a failure is left for `finish` to report, so that one run shows every problem.
step() {
  say "$1"
  "${@:2}" || failed_steps+="${failed_steps:+, }$1"
}

finish() {
  [[ -z $failed_steps ]] || die "failed: $failed_steps"
  say "All passed"
}

source tools/scripts/debian.sh
source tools/scripts/unpack.sh
source tools/scripts/rootless.sh
source tools/scripts/toolchain.sh
source tools/scripts/cmake.sh
source tools/scripts/venv.sh
