# shellcheck shell=bash
# Gathers what a run of the tests leaves out, for one list at its end.

omissions=()

# omit REASON WHAT: an entry that no test reports.
omit() { omissions+=(--add "$1" "$2"); }

# test_step NAME COMMAND [ARGUMENT...]: a step whose command takes, ahead of its arguments, the path for a JUnit report.
test_step() {
  local report=$build/reports/$1.xml
  mkdir -p "$build/reports"
  rm -f "$report"
  omissions+=(--report "$report")
  step "$1" "$2" "$report" "${@:3}"
}

list_omissions() {
  step "Skipped, sampled or left out, by reason" "$venv/bin/python" tools/scripts/omissions.py "${omissions[@]}"
}
