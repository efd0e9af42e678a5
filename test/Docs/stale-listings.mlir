// A stale listing fails, and shows the actual output.

// RUN: not %{python} %{root}/tools/docs/check_listings.py --bin=%{exg-bin} \
// RUN:   %S/Inputs/stale.md 2>&1 | FileCheck %s --implicit-check-not=stale.md

// CHECK:      stale.md:8: the output lacks this line here: three
// CHECK-NEXT: The actual output:
// CHECK-NEXT: $ printf {{.*}}
// CHECK-NEXT: one
// CHECK-NEXT: two
// CHECK:      stale.md:9: the output goes on after the listing
// CHECK:      stale.md:11: the command exits with 1
