// RUN: exg-opt %s --exg-set-target | FileCheck %s --check-prefix=KEPT
// RUN: exg-opt %s --exg-set-target=threads=8 | FileCheck %s --check-prefix=THREADS
// RUN: exg-opt %s --exg-set-target=cpu=generic | FileCheck %s --check-prefix=GENERIC
// RUN: exg-opt %s --exg-set-target=cpu=host | FileCheck %s --check-prefix=HOST
// RUN: echo | exg-opt --exg-set-target | FileCheck %s --check-prefix=DEFAULT
// RUN: not exg-opt %s --exg-set-target=cpu=z80 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not exg-opt %s --exg-set-target=threads=1025 2>&1 | FileCheck %s --check-prefix=MANY

// What no option gives stays as it was.
// KEPT: #exg.target<features = "+avx2", threads = 2>
// THREADS: #exg.target<features = "+avx2", threads = 8>
// GENERIC: #exg.target<threads = 2>
// HOST: #exg.target<triple = "{{.+}}", cpu = "{{.+}}", {{.*}}threads = 2>
// DEFAULT: #exg.target<>
// UNKNOWN: 'z80' is no CPU of
// MANY: expected 1 to 1024 threads, but got 1025
module attributes {exg.target = #exg.target<features = "+avx2", threads = 2>} {}
