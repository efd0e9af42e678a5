// RUN: exg-opt %s --split-input-file --verify-diagnostics \
// RUN:   | exg-opt --split-input-file | FileCheck %s

// CHECK-LABEL: module @extremes
// CHECK-SAME:    #exg.target<l1_cache = 1, l2_cache = 1099511627776>
module @extremes attributes {exg.target = #exg.target<l1_cache = 1, l2_cache = 1099511627776>} {}

// -----

// expected-error @below {{a cache cannot hold 0 bytes}}
module @target_c2_empty attributes {exg.target = #exg.target<l1_cache = 0>} {}

// -----

// expected-error @below {{a cache cannot hold 1099511627777 bytes}}
module @target_c2_huge attributes {exg.target = #exg.target<l2_cache = 1099511627777>} {}
