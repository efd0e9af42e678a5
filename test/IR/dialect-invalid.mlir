// RUN: exg-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{an arena cannot hold -1 bytes}}
func.func private @arena_c1_negative(!exg.arena<-1>)

// -----

// expected-error @below {{expected 1 to 1024 threads, but got 0}}
module @target_c1_none attributes {exg.target = #exg.target<threads = 0>} {}

// -----

// expected-error @below {{expected 1 to 1024 threads, but got 1025}}
module @target_c1_many attributes {exg.target = #exg.target<threads = 1025>} {}

// -----

// expected-error @below {{must be a #exg.target on a module}}
module @target_of_wrong_kind attributes {exg.target = "host"} {}

// -----

// expected-error @below {{must be a #exg.target on a module}}
exg.graph @target_on_graph() attributes {exg.target = #exg.target<>} {
  exg.return
}

// -----

// expected-error @below {{unknown attribute "exg.speed"}}
module @unknown_attribute attributes {exg.speed} {}

// -----

// expected-error @below {{unknown attribute "exg.speed" on argument #1}}
exg.graph @unknown_argument_attribute(%x: f32, %y: f32 {exg.speed}) {
  exg.return
}

// -----

// expected-error @below {{unknown attribute "exg.speed" on result #0}}
exg.graph @unknown_result_attribute(%x: f32) -> (f32 {exg.speed}) {
  exg.return %x : f32
}

// -----

// expected-error @below {{only a buffer can be an output, but argument #0 is 'tensor<4xf32>'}}
exg.graph @output_tensor(%x: tensor<4xf32> {exg.output}) {
  exg.return
}

// -----

// expected-error @below {{must be on a declaration, and give the offsets and sizes of a box in}}
exg.graph @modifies_with_body(%x: tensor<4xf32> {exg.modifies = [array<i64: 0>, array<i64: 2>]}) {
  exg.return
}

// -----

// expected-error @below {{must be on a declaration, and give the offsets and sizes of a box in}}
exg.graph private @modifies_no_sizes(tensor<4xf32> {exg.modifies = [array<i64: 0>]})

// -----

// expected-error @below {{must be on a declaration, and give the offsets and sizes of a box in}}
exg.graph private @modifies_other_rank(tensor<4xf32> {exg.modifies = [array<i64: 0, 0>, array<i64: 1, 1>]})

// -----

// expected-error @below {{must be on a declaration, and give the offsets and sizes of a box in}}
exg.graph private @modifies_past_end(tensor<4xf32> {exg.modifies = [array<i64: 3>, array<i64: 2>]})

// -----

// expected-error @below {{must be on a declaration, and give the offsets and sizes of a box in}}
exg.graph private @modifies_before_start(tensor<4xf32> {exg.modifies = [array<i64: -1>, array<i64: 2>]})

// -----

// expected-error @below {{must be on a declaration, and give the offsets and sizes of a box in}}
exg.graph private @modifies_negative_size(tensor<4xf32> {exg.modifies = [array<i64: 1>, array<i64: -1>]})

// -----

// expected-error @below {{must be on a declaration, and give the offsets and sizes of a box in}}
exg.graph private @modifies_dynamic(tensor<?xf32> {exg.modifies = [array<i64: 0>, array<i64: 2>]})

// -----

// expected-error @below {{must be on a declaration, and give the offsets and sizes of a box in}}
exg.graph private @modifies_scalar(f32 {exg.modifies = [array<i64>, array<i64>]})

// -----

// expected-error @below {{must be on a declaration, and give the position of a tensor argument of type}}
exg.graph @aliases_with_body(%x: tensor<4xf32>) -> (tensor<4xf32> {exg.aliases = 0}) {
  exg.return %x : tensor<4xf32>
}

// -----

// expected-error @below {{must be on a declaration, and give the position of a tensor argument of type}}
exg.graph private @aliases_missing_argument(tensor<4xf32>) -> (tensor<4xf32> {exg.aliases = 1})

// -----

// expected-error @below {{must be on a declaration, and give the position of a tensor argument of type}}
exg.graph private @aliases_negative(tensor<4xf32>) -> (tensor<4xf32> {exg.aliases = -1})

// -----

// expected-error @below {{must be on a declaration, and give the position of a tensor argument of type}}
exg.graph private @aliases_no_number(tensor<4xf32>) -> (tensor<4xf32> {exg.aliases = "x"})

// -----

// expected-error @below {{must be on a declaration, and give the position of a tensor argument of type}}
exg.graph private @aliases_other_type(tensor<2x2xf32>) -> (tensor<4xf32> {exg.aliases = 0})

// -----

// expected-error @below {{must be on a declaration, and give the position of a tensor argument of type}}
exg.graph private @aliases_scalar(f32) -> (f32 {exg.aliases = 0})

// -----

// expected-error @below {{"exg.shares" must list positions of arguments}}
exg.graph private @shares_missing_argument(memref<4xf32> {exg.shares = array<i64: 1>})

// -----

// expected-error @below {{"exg.shares" must list positions of arguments}}
exg.graph private @shares_negative(memref<4xf32> {exg.shares = array<i64: -1>})

// -----

// expected-error @below {{"exg.shares" must list positions of arguments}}
exg.graph private @shares_no_list(memref<4xf32> {exg.shares = 0})

// -----

// expected-error @below {{"exg.donated" takes no value}}
exg.graph private @flag_with_a_value(tensor<4xf32> {exg.donated = false})

// -----

// expected-error @below {{"exg.aliases" must be on a declaration, and give the position}}
exg.graph private @aliases_true(tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32> {exg.aliases = true})

// -----

// expected-error @below {{code is optimized for 'size' or 'speed', not 'beauty'}}
module attributes {exg.target = #exg.target<optimize = "beauty">} {}

// -----

// expected-error @below {{exg.ring must name a variable with an i64}}
exg.variable @ring = dense<0.0> : tensor<9xf32> {exg.ring = ["missing", array<i64: 0, 8, 9, 1>]}

// -----

// expected-error @below {{needs f32 or f64 and a last dimension of 2, not 'tensor<3xf32>'}}
exg.graph @no_pairs(%x: tensor<3xf32> {exg.complex}) {
  exg.return
}
