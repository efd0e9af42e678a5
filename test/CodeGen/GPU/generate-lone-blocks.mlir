// DEFINE: %{generate} = --exg-set-target=cpu=sm_80 --exg-expand-sequences --exg-fuse --exg-bufferize --exg-generate-gpu
// RUN: exg-opt %s %{generate} | FileCheck %s --check-prefixes=CHECK,LONE
// RUN: exg-opt %s %{generate}=separate-launches | FileCheck %s --check-prefixes=CHECK,SEPARATE

// CHECK-LABEL: @small
// LONE:          gpu.launch blocks({{.+}}) in (%{{[a-z0-9]+}} = %c1{{(_[0-9]+)?}}, {{.+}}) threads({{.+}}) in (%{{[a-z0-9]+}} = %c[[#LONE:]],
// SEPARATE:      gpu.block_id
exg.graph @small(%x: tensor<1000xf32>) -> tensor<1000xf32> {
  %r = arith.addf %x, %x : tensor<1000xf32>
  exg.return %r : tensor<1000xf32>
}

// CHECK-LABEL: @medium
// CHECK:         gpu.block_id
!Medium = tensor<16384xf32>
exg.graph @medium(%x: !Medium) -> !Medium {
  %r = arith.addf %x, %x : !Medium
  exg.return %r : !Medium
}

// In a loop, the same kernel saves a launch in each trip.
// CHECK-LABEL: @medium_in_a_loop
// CHECK:         exg.for
// LONE:            gpu.launch {{.+}} threads({{.+}}) in (%{{[a-z0-9]+}} = %c[[#LONE]],
// LONE-NOT:          gpu.block_id
// SEPARATE:          gpu.block_id
// CHECK:             gpu.terminator
exg.graph @medium_in_a_loop(%x: !Medium, %n: index) -> !Medium {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = exg.for %i = %c0 to %n step %c1 carry (%t = %x) : !Medium {
    %next = arith.addf %t, %t : !Medium
    exg.yield %next : !Medium
  }
  exg.return %r : !Medium
}

// CHECK-LABEL: @large_in_a_loop
// CHECK:         exg.for
// CHECK:           gpu.block_id
!Large = tensor<1048576xf32>
exg.graph @large_in_a_loop(%x: !Large, %n: index) -> !Large {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = exg.for %i = %c0 to %n step %c1 carry (%t = %x) : !Large {
    %next = arith.addf %t, %t : !Large
    exg.yield %next : !Large
  }
  exg.return %r : !Large
}
