// RUN: exg-opt %s --exg-import --split-input-file --verify-diagnostics \
// RUN:   --allow-unregistered-dialect

// expected-error @below {{has unstructured control flow; run lift-cf-to-scf first}}
func.func @unstructured() {
  cf.br ^next
^next:
  return
}

// -----

func.func @mutual_recursion() {
  call @other() : () -> ()
  return
}
func.func private @other() {
  // expected-error @below {{recursion is not supported: this call of @mutual_recursion}}
  call @mutual_recursion() : () -> ()
  return
}

// -----

// expected-error @below {{'memref<4xf32>', but only tensors and their elements are supported}}
func.func @buffer(%x: memref<4xf32>) {
  return
}

// -----

// expected-error @below {{'tensor<4xcomplex<f16>>', but elements must be f16, bf16, f32, f64}}
func.func @complex_elements(%x: tensor<4xcomplex<f16>>) {
  return
}

// -----

// expected-error @below {{but tensor encodings are not supported}}
func.func @encoding(%x: tensor<4xf32, "sparse">) {
  return
}

// -----

// expected-error @below {{which exceeds the limit of}}
func.func @huge(%x: tensor<4294967296x4294967296xf32>) {
  return
}

// -----

func.func @elided_constant() -> tensor<4xf32> {
  // expected-error @below {{this constant has no data}}
  %c = arith.constant dense_resource<__elided__> : tensor<4xf32>
  return %c : tensor<4xf32>
}

// -----

// Each kind of op is reported once.
func.func @unsupported_ops(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{unsupported operation 'other.op'; lower it first to linalg}}
  %a = "other.op"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %b = "other.op"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @below {{unsupported operation 'tosa.custom'}}
  %c = tosa.custom %b {domain_name = "", implementation_attrs = "",
                       operator_name = "f"} : (tensor<4xf32>) -> tensor<4xf32>
  return %c : tensor<4xf32>
}

// -----

func.func private @element(%i: index) -> index {
  return %i : index
}
func.func @call_in_element() -> tensor<4xindex> {
  %r = tensor.generate {
  ^bb0(%i: index):
    // expected-error @below {{in the computation of a tensor element}}
    %e = func.call @element(%i) : (index) -> index
    tensor.yield %e : index
  } : tensor<4xindex>
  return %r : tensor<4xindex>
}

// -----

// expected-error @below {{must hold a tensor of static size, but holds 'tensor<?xf32>'}}
ml_program.global private mutable @dynamic_variable : tensor<?xf32>

// -----

// expected-error @below {{needs an initial value of type 'tensor<4xf32>'}}
ml_program.global private mutable @external_variable(
    #ml_program.extern<tensor<4xf32>>) : tensor<4xf32>

// -----

// expected-error @below {{unsupported operation 'builtin.module'}}
module @nested {}
func.func @beside_module() {
  return
}
