// A kernel's size is bounded, so a long chain is split, and loses no op.

// RUN: %{python} -c "print('exg.graph @long(%%v0: tensor<8xf32>) -> tensor<8xf32> {', \
// RUN:   *(f'%%v{k + 1} = math.sin %%v{k} : tensor<8xf32>' for k in range(500)), \
// RUN:   'exg.return %%v500 : tensor<8xf32> }')" \
// RUN:   | exg-opt --exg-expand-sequences --exg-fuse -o %t
// RUN: FileCheck %s --input-file=%t --check-prefix=SPLIT
// RUN: FileCheck %s --input-file=%t

// SPLIT: %[[FIRST:.+]] = exg.kernel
// SPLIT: exg.kernel ins(%[[FIRST]] :

// CHECK-COUNT-500: math.sin
// CHECK-NOT:       math.sin
