"""The benchmark programs: each is defined once, and written out for every compiler."""
