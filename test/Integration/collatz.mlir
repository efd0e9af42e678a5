// RUN: exg-run %{examples}/collatz.mlir --threads=1 | FileCheck %s
// RUN: exg-run %{examples}/collatz.mlir --threads=2 --repeat=2 | FileCheck %s

// The steps that 1, 2, 3, 6, 7, 9, 27 and 97 take to reach 1.
// CHECK: [0, 1, 7, 8, 16, 19, 111, 118]
