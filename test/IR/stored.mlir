// Files with every op, as version 1 stored them. They must never be regenerated.

// RUN: exg-opt %S/../Inputs/version-1.mlir --mlir-print-op-generic -o %t.text
// RUN: exg-opt %S/../Inputs/version-1.mlirbc --mlir-print-op-generic -o %t.bytecode
// RUN: diff %t.text %t.bytecode
// RUN: FileCheck %s --input-file=%t.bytecode
// CHECK: "exg.variable"() <{initial_value = dense<[1, 2]> : tensor<2xi32>, sym_name = "total"}>

// A later version is refused. It lies in a section of kind 7 and length 1, and
// small numbers are stored as 2n + 1.
// RUN: %{python} -c "import sys; data = open(sys.argv[1], 'rb').read(); \
// RUN:   sys.stdout.buffer.write(data.replace(bytes([7, 3, 3]), bytes([7, 3, 99]), 1))" \
// RUN:   %S/../Inputs/version-1.mlirbc > %t.later
// RUN: not exg-opt %t.later 2>&1 | FileCheck %s --check-prefix=LATER
// LATER: error: the file has version 49 of exg's bytecode, and this release reads up to 1
