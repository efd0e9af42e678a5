// Planned functions, lowered by upstream alone.

// RUN: exg-opt %s --exg-schedule --exg-plan-memory=forbid-heap | %{run-upstream} | FileCheck %s
// RUN: exg-opt %s --lower-affine --scf-forall-to-for --convert-scf-to-cf --exg-schedule --exg-plan-memory \
// RUN:   | %{run-upstream} | FileCheck %s

func.func private @printI64(i64)
func.func private @printNewline()

func.func private @show(%x: index) {
  %wide = arith.index_cast %x : index to i64
  call @printI64(%wide) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}

func.func private @sum(%x: memref<?xindex>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %x, %c0 : memref<?xindex>
  %r = scf.for %i = %c0 to %size step %c1 iter_args(%total = %c0) -> index {
    %e = memref.load %x[%i] : memref<?xindex>
    %next = arith.addi %total, %e : index
    scf.yield %next : index
  }
  return %r : index
}

// Returns min(n, 20) * (n + 1), from two buffers that are live together.
func.func private @bounded(%n: index) -> index {
  %c1 = arith.constant 1 : index
  %c20 = arith.constant 20 : index
  %size = arith.minui %n, %c20 : index
  %a = memref.alloc(%size) : memref<?xindex>
  %b = memref.alloc(%size) : memref<?xindex>
  linalg.fill ins(%n : index) outs(%a : memref<?xindex>)
  linalg.fill ins(%c1 : index) outs(%b : memref<?xindex>)
  %p = call @sum(%a) : (memref<?xindex>) -> index
  %q = call @sum(%b) : (memref<?xindex>) -> index
  memref.dealloc %a : memref<?xindex>
  memref.dealloc %b : memref<?xindex>
  %r = arith.addi %p, %q : index
  return %r : index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %c30 = arith.constant 30 : index
  // CHECK:      {{^}}0{{$}}
  // CHECK-NEXT: {{^}}56{{$}}
  // CHECK-NEXT: {{^}}620{{$}}
  %none = call @bounded(%c0) : (index) -> index
  %some = call @bounded(%c7) : (index) -> index
  %most = call @bounded(%c30) : (index) -> index
  call @show(%none) : (index) -> ()
  call @show(%some) : (index) -> ()
  call @show(%most) : (index) -> ()

  // Iteration (i, j) gives i * (j + 1), for i in 2, 4, 6 and j in 0, 1, 2.
  %results = memref.alloc() : memref<7x3xindex>
  linalg.fill ins(%c0 : index) outs(%results : memref<7x3xindex>)
  scf.parallel (%i) = (%c2) to (%c7) step (%c2) {
    %outer = memref.alloc() : memref<index>
    memref.store %i, %outer[] : memref<index>
    scf.forall (%j) in (3) {
      %size = affine.apply affine_map<(j) -> (j + 1)>(%j)
      %inner = memref.alloc(%size) : memref<?xindex>
      %e = memref.load %outer[] : memref<index>
      linalg.fill ins(%e : index) outs(%inner : memref<?xindex>)
      %total = func.call @sum(%inner) : (memref<?xindex>) -> index
      memref.store %total, %results[%i, %j] : memref<7x3xindex>
      memref.dealloc %inner : memref<?xindex>
    }
    memref.dealloc %outer : memref<index>
  }
  // CHECK-NEXT: {{^}}72{{$}}
  %flat = memref.collapse_shape %results [[0, 1]] : memref<7x3xindex> into memref<21xindex>
  %all = memref.cast %flat : memref<21xindex> to memref<?xindex>
  %total = call @sum(%all) : (memref<?xindex>) -> index
  call @show(%total) : (index) -> ()
  return
}
