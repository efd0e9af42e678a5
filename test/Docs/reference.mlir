// docs/reference/ops.md and docs/reference/passes.md agree with the .td files.

// RUN: %{python} %{root}/tools/docs/generate_reference.py --check \
// RUN:   --llvm-bin=%{llvm-bin} --include="%{mlir-include}"
