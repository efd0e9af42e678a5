// The listings in the manual are what the tools print.

// RUN: %{python} %{root}/tools/docs/check_listings.py --bin=%{exg-bin} \
// RUN:   %{root}/docs/tutorial.md %{root}/docs/extending.md %{root}/docs/bufferization.md \
// RUN:   %{root}/docs/planning.md %{root}/docs/deploying.md %{root}/docs/running.md
