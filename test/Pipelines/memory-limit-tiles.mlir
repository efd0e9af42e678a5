// A limit shrinks the tiles that many threads would like.

// RUN: exg-opt %s --exg-to-plan='threads=64' | FileCheck %s --check-prefix=FAST
// RUN: exg-opt %s --exg-to-plan='threads=64 memory-limit=1000000' | FileCheck %s
// RUN: exg-opt %s --exg-to-plan='threads=64 memory-limit=40000' | FileCheck %s

// FAST:  !exg.arena<{{[0-9][0-9][0-9][0-9][0-9][0-9][0-9]+}}>
// CHECK: exg.for

!T = tensor<8x2048x64xf32>
exg.graph @main(%q: !T, %k: !T, %v: !T) -> !T {
  %y = exg.attention %q, %k, %v : (!T, !T, !T) -> !T
  exg.return %y : !T
}
