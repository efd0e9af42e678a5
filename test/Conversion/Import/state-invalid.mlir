// RUN: not exg-opt %s --exg-import=state=future:0 2>&1 | FileCheck %s --check-prefix=INPUT
// INPUT: the state 'future:0' matches no input; {{.*}} The inputs are: x, a:0, wide, main, 4
// RUN: not exg-opt %s --exg-import=state=a:0:next 2>&1 | FileCheck %s --check-prefix=OUTPUT
// OUTPUT: the state 'a:0:next' needs the output 'next', but the outputs are: b:0, 1, 2
// RUN: not exg-opt %s --exg-import=state=a:0:b:0,x:0 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: the state 'x:0' takes an output that belongs to the state 'a:0'
// RUN: not exg-opt %s --exg-import=state=x:1 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: the state 'x' is 'tensor<?xf32>', but its output is 'tensor<?x?xf32>'
// RUN: not exg-opt %s --exg-import=state=a:0:b:0 2>&1 | FileCheck %s --check-prefix=UNBOUNDED
// UNBOUNDED: the state 'a:0' has the open dimension 'batch'; fix that or, if it grows, limit it with the option 'bounds'
// RUN: not exg-opt %s --exg-import='state=a:0:b:0 bounds=batch:4' 2>&1 | FileCheck %s --check-prefix=SHARED
// SHARED: the state 'a:0' shares the dimension 'batch' with an input, so that cannot grow; fix it
// RUN: not exg-opt %s --exg-import='state=wide:1 bounds=wide:4x4' 2>&1 | FileCheck %s --check-prefix=WIDE
// WIDE: the state 'wide' can grow along one dimension only; fix 'wide_dim0' or 'wide_dim1'
// RUN: not exg-opt %s --exg-import='state=a:0:b:0 bounds=batch:0' 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: the state 'a:0' cannot be held as 'tensor<0xf32>', which is empty or too large
// RUN: not exg-opt %s --exg-import=state=main:2 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: the state 'main' has the name of a graph or variable

exg.graph @main(%x: tensor<?xf32> {exg.dims = ["batch"]} loc("x"), %a: tensor<?xf32> {exg.dims = ["batch"]} loc("a:0"),
                %wide: tensor<?x?xf32> loc("wide"), %main: tensor<f32> loc("main"), %nameless: tensor<f32>)
    -> (tensor<?xf32> {exg.name = "b:0"}, tensor<?x?xf32>, tensor<f32>) {
  exg.return %x, %wide, %main : tensor<?xf32>, tensor<?x?xf32>, tensor<f32>
}
