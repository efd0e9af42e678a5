#!/usr/bin/env bash
# Usage: test.sh ACME_OPT LLVM_BIN
set -euo pipefail
model=$(dirname "$0")/cdf.mlir

planned=$("$1" "$model" --exg-expand-sequences --exg-bufferize --exg-plan-memory)
"$2/FileCheck" "$model" --check-prefix=PLAN <<<"$planned"

"$1" --acme-to-loops --convert-linalg-to-loops --expand-strided-metadata --convert-scf-to-cf --convert-to-llvm \
  --reconcile-unrealized-casts <<<"$planned" |
  "$2/mlir-runner" --entry-point-result=f32 | "$2/FileCheck" "$model" --check-prefix=VALUE
