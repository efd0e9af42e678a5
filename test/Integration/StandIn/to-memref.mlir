// What the random programs lack: packing, layouts, unknown ranks, irreducible jumps and sizes that grow.

// RUN: exg-opt %s --exg-to-memref | %{run-upstream} | FileCheck %s
// RUN: exg-opt %s --exg-to-memref=always-copy | %{run-upstream} | FileCheck %s
// RUN: exg-opt %s --exg-to-memref='writable-arguments function-boundary-type-conversion=fully-dynamic-layout-map' \
// RUN:   | %{run-upstream} | FileCheck %s
// RUN: exg-opt %s --exg-bufferize --exg-plan-memory=explain-heap=false --exg-deallocate | %{run-upstream} | FileCheck %s

!Row = tensor<4xi32>
!Any = tensor<?xi32>

func.func private @printMemrefI32(tensor<*xi32> {bufferization.access = "read"})

func.func @show(%x: !Any) {
  %unranked = tensor.cast %x : !Any to tensor<*xi32>
  call @printMemrefI32(%unranked) : (tensor<*xi32>) -> ()
  return
}

func.func @laid_out(%x: tensor<?x2xi32> {bufferization.buffer_layout = strided<[1, ?], offset: 3>}) -> tensor<?x2xi32> {
  %y = linalg.add ins(%x, %x : tensor<?x2xi32>, tensor<?x2xi32>) outs(%x : tensor<?x2xi32>) -> tensor<?x2xi32>
  return %y : tensor<?x2xi32>
}

func.func @identity(%x: tensor<*xi32>) -> tensor<*xi32> {
  return %x : tensor<*xi32>
}

// Either block may be entered first, and the two tensors swap on each jump.
func.func @irreducible(%x: !Row, %y: !Row, %flag: i1) -> (!Row, !Row) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %nine = arith.constant 9 : i32
  cf.cond_br %flag, ^set(%c0, %x, %y : index, !Row, !Row), ^add(%c0, %x, %y : index, !Row, !Row)
^set(%i: index, %a: !Row, %b: !Row):
  %set = tensor.insert %nine into %a[%i] : !Row
  %next = arith.addi %i, %c1 : index
  %goes_on = arith.cmpi ult, %next, %c3 : index
  cf.cond_br %goes_on, ^add(%next, %b, %set : index, !Row, !Row), ^exit
^add(%j: index, %c: !Row, %d: !Row):
  %sum = linalg.add ins(%c, %d : !Row, !Row) outs(%c : !Row) -> !Row
  cf.br ^set(%j, %d, %sum : index, !Row, !Row)
^exit:
  return %set, %a : !Row, !Row
}

// Each trip appends the row, which changes in place meanwhile.
func.func @growing(%start: !Any, %row: !Row, %n: index) -> !Any {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:3 = scf.for %i = %c0 to %n step %c1 iter_args(%all = %start, %last = %start, %old = %row) -> (!Any, !Any, !Row) {
    %longer = tensor.concat dim(0) %all, %last : (!Any, !Any) -> !Any
    %new = linalg.add ins(%old, %old : !Row, !Row) outs(%old : !Row) -> !Row
    %half = tensor.extract_slice %old[0] [%c1] [1] : !Row to !Any
    scf.yield %longer, %half, %new : !Any, !Any, !Row
  }
  return %r#0 : !Any
}

func.func @main() {
  %c4 = arith.constant 4 : index
  %false = arith.constant false
  %pad = arith.constant -1 : i32
  %row = arith.constant dense<[1, 2, 3, 4]> : !Row
  %any = tensor.cast %row : !Row to !Any
  %cube = arith.constant dense<[[[1, 2, 3]], [[4, 5, 6]]]> : tensor<2x1x3xi32>

  // CHECK: [1, 2, 4, 5, 3, -1, 6, -1]
  %tiles = tensor.empty() : tensor<1x2x2x2xi32>
  %packed = linalg.pack %cube padding_value(%pad : i32) outer_dims_perm = [1, 2, 0] inner_dims_pos = [2] inner_tiles = [2]
      into %tiles : tensor<2x1x3xi32> -> tensor<1x2x2x2xi32>
  %flat = tensor.collapse_shape %packed [[0, 1, 2, 3]] : tensor<1x2x2x2xi32> into tensor<8xi32>
  %flat_any = tensor.cast %flat : tensor<8xi32> to !Any
  call @show(%flat_any) : (!Any) -> ()

  // CHECK: [1, 2, 3, 4, 5, 6]
  %unpacked = linalg.unpack %packed outer_dims_perm = [1, 2, 0] inner_dims_pos = [2] inner_tiles = [2]
      into %cube : tensor<1x2x2x2xi32> -> tensor<2x1x3xi32>
  %six = tensor.collapse_shape %unpacked [[0, 1, 2]] : tensor<2x1x3xi32> into tensor<6xi32>
  %six_any = tensor.cast %six : tensor<6xi32> to !Any
  call @show(%six_any) : (!Any) -> ()

  // CHECK: [2, 4, 6, 8, 10, 12]
  %pairs = tensor.expand_shape %six [[0, 1]] output_shape [3, 2] : tensor<6xi32> into tensor<3x2xi32>
  %pairs_any = tensor.cast %pairs : tensor<3x2xi32> to tensor<?x2xi32>
  %doubled = call @laid_out(%pairs_any) : (tensor<?x2xi32>) -> tensor<?x2xi32>
  %doubled_flat = tensor.collapse_shape %doubled [[0, 1]] : tensor<?x2xi32> into !Any
  call @show(%doubled_flat) : (!Any) -> ()

  // CHECK: sizes = [3, 2]
  // CHECK: [5, 6]]
  %unranked = tensor.cast %pairs : tensor<3x2xi32> to tensor<*xi32>
  %same = call @identity(%unranked) : (tensor<*xi32>) -> tensor<*xi32>
  call @printMemrefI32(%same) : (tensor<*xi32>) -> ()

  // CHECK: [9, 9, 9, 4]
  // CHECK: [9, 9, 3, 4]
  %r:2 = call @irreducible(%row, %row, %false) : (!Row, !Row, i1) -> (!Row, !Row)
  %first = tensor.cast %r#0 : !Row to !Any
  %second = tensor.cast %r#1 : !Row to !Any
  call @show(%first) : (!Any) -> ()
  call @show(%second) : (!Any) -> ()

  // CHECK: [1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 4]
  %grown = call @growing(%any, %row, %c4) : (!Any, !Row, index) -> !Any
  call @show(%grown) : (!Any) -> ()
  return
}
