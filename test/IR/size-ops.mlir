// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @extents(
// CHECK-SAME:    #exg.open<name = "rows", typical = 8, capacity = true>
// CHECK-NEXT:    %[[MOST:.+]] = exg.capacity "frames"
// CHECK-NEXT:    exg.extent %arg1{{$}}
// CHECK-NEXT:    exg.extent %arg1 at_most %[[MOST]]{{$}}
// CHECK-NEXT:    exg.extent %arg1 at_most %arg0 capacity "rows"
exg.graph @extents(%rows: index {exg.open = #exg.open<name = "rows", typical = 8, capacity = true>}, %count: index) {
  %most = exg.capacity "frames"
  %a = exg.extent %count
  %b = exg.extent %count at_most %most
  %c = exg.extent %count at_most %rows capacity "rows"
  exg.return
}
