// RUN: exg-opt %s --exg-import --split-input-file | FileCheck %s

// A variable without an initial value starts as zeros.
// CHECK:       exg.variable @given = dense<[1, 2]> : tensor<2xi32>
// CHECK:       exg.variable @blank = dense<0> : tensor<2xi32>
// CHECK-LABEL: @tosa
// CHECK-NEXT:    %[[OLD:.+]] = exg.read @given
// CHECK-NEXT:    exg.write @blank, %[[OLD]]
tosa.variable @given = dense<[1, 2]> : tensor<2xi32>
tosa.variable @blank : tensor<2xi32>
func.func @tosa() {
  %old = tosa.variable_read @given : tensor<2xi32>
  tosa.variable_write @blank, %old : tensor<2xi32>
  return
}

// -----

// An immutable global is a constant.
// CHECK-NOT:   exg.variable @fixed
// CHECK:       exg.variable @state = dense<1> : tensor<2xi32>
// CHECK-LABEL: @ml_program
// CHECK-NEXT:    %[[OLD:.+]] = exg.read @state
// CHECK-NEXT:    %[[FIXED:.+]] = arith.constant dense<[3, 4]>
// CHECK-NEXT:    exg.write @state, %[[FIXED]]
// CHECK-NEXT:    exg.return %[[OLD]]
ml_program.global private @fixed(dense<[3, 4]> : tensor<2xi32>) : tensor<2xi32>
ml_program.global private mutable @state(dense<1> : tensor<2xi32>) : tensor<2xi32>
func.func @ml_program() -> tensor<2xi32> {
  %old = ml_program.global_load @state : tensor<2xi32>
  %fixed = ml_program.global_load_const @fixed : tensor<2xi32>
  ml_program.global_store @state = %fixed : tensor<2xi32>
  return %old : tensor<2xi32>
}
