// The example project builds against an installed tree, and its test passes.

// RUN: rm -rf %t
// RUN: %{cmake} --install %{exg-bin}/.. --prefix %t/installed
// RUN: %{cmake} -S %{examples}/downstream -B %t/build -G Ninja -DCMAKE_PREFIX_PATH=%t/installed \
// RUN:   -DCMAKE_C_COMPILER=%{cc} -DCMAKE_CXX_COMPILER=%{cxx}
// RUN: %{cmake} --build %t/build
// RUN: %{cmake} --build %t/build --target test | FileCheck %s
// CHECK: 100% tests passed

// The installed compiler finds its runtime, and the C API its headers.
// RUN: %t/installed/bin/exg-compile %{examples}/collatz.mlir --threads=2 -o %t/collatz.so
// RUN: %{cc} -fsyntax-only -I%t/installed/include -isystem %{llvm-bin}/../include %S/../Inputs/UseCApi.c
