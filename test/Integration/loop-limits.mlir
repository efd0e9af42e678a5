// RUN: exg-run %s --entry=huge_step --max-iterations=5 | FileCheck %s
// RUN: exg-run %s --entry=huge_step --max-iterations=5 --target=interp | FileCheck %s
// RUN: not exg-run %s --entry=endless --max-iterations=5 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ENDLESS

// The second step would take the counter past the largest index.
// CHECK: result 0: {{.*}} = 2{{$}}
exg.graph @huge_step() -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %largest = arith.constant 0x7FFFFFFFFFFFFFFF : index
  %step = arith.constant 0x4000000000000000 : index
  %r = exg.for %i = %c0 to %largest step %step carry (%trips = %c0) : index {
    %next = arith.addi %trips, %c1 : index
    exg.yield %next : index
  }
  exg.return %r : index
}

// The limit also holds for a loop that nothing needs.
// ENDLESS: the loop needs more than 5 iterations
exg.graph @endless() -> i1 {
  %true = arith.constant true
  exg.while () { exg.condition(%true) } do () { exg.yield }
  exg.return %true : i1
}
