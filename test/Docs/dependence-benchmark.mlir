// The benchmark of docs/reference/performance.md still runs, and finds the answers right.

// RUN: %{python} %{root}/tools/bench/dependences.py --exg-opt=%{exg-bin}/exg-opt \
// RUN:   --chain=100 --diamonds=10 --repeat=1 --stack=1024 | FileCheck %s

// CHECK: | chain | 100 |
// CHECK: | diamonds | 30 |
