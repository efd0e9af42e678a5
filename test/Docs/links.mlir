// Every link and anchor of the manual leads somewhere.

// RUN: %{python} %{root}/tools/docs/check_links.py

// A broken one fails, with its line.

// RUN: not %{python} %{root}/tools/docs/check_links.py %S/Inputs/broken-links.md 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=broken-links.md

// CHECK: broken-links.md:15: there is no such file: nowhere.md
// CHECK: broken-links.md:16: there is no such heading: stale.md#nowhere
// CHECK: broken-links.md:17: there is no such heading: #in-a-block
// CHECK: broken-links.md:18: there is no such page: {{.*}}/nowhere.md
