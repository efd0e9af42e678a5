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
