// RUN: exg-opt %s --exg-set-target=cpu=host | FileCheck %s --check-prefix=KEPT
// RUN: exg-opt %s --exg-set-target=cpu=sm_80 | FileCheck %s --check-prefix=GPU
// RUN: exg-opt %s --exg-set-target=cpu=sm_80 --exg-set-target=cpu=generic \
// RUN:   | FileCheck %s --check-prefix=BACK
// RUN: echo | exg-opt --exg-set-target=cpu=host | FileCheck %s --check-prefix=HOST

// The second-level cache stays, unless a CPU is exchanged for a GPU.
// KEPT:    l1_cache = 1000, l2_cache = 2000>
// GPU:     l1_cache = 1000, l2_cache =
// GPU-NOT: 2000>
// BACK:    #exg.target<l1_cache = 1000>

// The host's caches are not detected.
// HOST:     #exg.target<
// HOST-NOT: _cache
module attributes {exg.target = #exg.target<l1_cache = 1000, l2_cache = 2000>} {}
