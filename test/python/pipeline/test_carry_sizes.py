"""The carry of a scan may get its size from a loop in the body, so that only a trip can check it."""

import numpy as np
import pytest

# The inner loop broadcasts the carry against %step.
PROGRAM = """
  !row = tensor<?xf32>
  func.func @main(%xs: tensor<3x1xf32>, %trips: index, %start: !row {exg.dims = ["n"]},
                  %step: !row {exg.dims = ["m"]}) -> (!row, tensor<3x?xf32>) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %last, %all = exg.scan (%xs : tensor<3x1xf32>) carry (%start : !row) -> !row, tensor<3x?xf32> {
    ^bb0(%x: tensor<1xf32>, %carry: !row):
      %next = scf.for %i = %zero to %trips step %one iter_args(%sum = %carry) -> !row {
        %more = exg.elementwise add %sum, %step : !row, !row -> !row
        scf.yield %more : !row
      }
      exg.yield %next, %carry : !row, !row
    }
    return %last, %all : !row, tensor<3x?xf32>
  }"""


def inputs(trips, n, m):
    return [np.zeros((3, 1), np.float32), np.int64(trips), np.arange(n, dtype=np.float32), np.ones(m, np.float32)]


@pytest.mark.parametrize(("trips", "n", "m"), [(2, 5, 5), (2, 5, 1), (0, 1, 5)])
def test_size_that_stays(backend, trips, n, m):
    carries = np.float32(np.arange(n) + trips * np.arange(4)[:, None])
    backend.check(PROGRAM, inputs(trips, n, m), [carries[-1], carries[:-1]])


def test_size_that_changes(backend):
    backend.run(PROGRAM, inputs(2, 1, 5)).expect_unpredictable("model.mlir:7:", "a carry changes its shape", "n = 1")
