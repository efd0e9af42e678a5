// The listings in the manual are what the tools print.

// RUN: %{python} %{root}/tools/docs/check_listings.py --bin=%{exg-bin} \
// RUN:   %{root}/docs/guide/tutorial.md %{root}/docs/guide/open-sizes.md %{root}/docs/guide/data-sizes.md \
// RUN:   %{root}/docs/guide/state.md %{root}/docs/guide/quantization.md %{root}/docs/guide/extending.md \
// RUN:   %{root}/docs/guide/deploying.md %{root}/docs/guide/running.md %{root}/docs/guide/one-shot.md \
// RUN:   %{root}/docs/internals/bufferization.md %{root}/docs/internals/planning.md
