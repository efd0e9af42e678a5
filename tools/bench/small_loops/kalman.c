/*===- kalman.c - The program `kalman`, as plain loops --------------------===*\
|*                                                                            *|
|* It does the arithmetic of the JAX program, and so does not exploit that    *|
|* the covariance is symmetric.                                               *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#include <math.h>
#include <string.h>

#ifndef STEPS
enum { STEPS = 2000, STATE = 6, OBSERVED = 3 };
#endif

/// c = a b, for row-major matrices. Each call has constant sizes.
static inline void multiply(int rows, int depth, int columns,
                            const double *restrict a, const double *restrict b,
                            double *restrict c) {
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j) {
      double sum = 0;
      for (int k = 0; k < depth; ++k)
        sum += a[i * depth + k] * b[k * columns + j];
      c[i * columns + j] = sum;
    }
}

static inline void transpose(int rows, int columns, const double *restrict a,
                             double *restrict b) {
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j)
      b[j * rows + i] = a[i * columns + j];
}

/// Replaces the lower triangle by its Cholesky factor, with the reciprocals of
/// the diagonal.
static inline void factor(double a[OBSERVED][OBSERVED]) {
  for (int i = 0; i < OBSERVED; ++i)
    for (int j = 0; j <= i; ++j) {
      double rest = a[i][j];
      for (int k = 0; k < j; ++k)
        rest -= a[i][k] * a[j][k];
      a[i][j] = i == j ? 1 / sqrt(rest) : rest * a[j][j];
    }
}

static inline void solve(double root[OBSERVED][OBSERVED],
                         double x[OBSERVED][STATE]) {
  for (int i = 0; i < OBSERVED; ++i)
    for (int j = 0; j < STATE; ++j) {
      for (int k = 0; k < i; ++k)
        x[i][j] -= root[i][k] * x[k][j];
      x[i][j] *= root[i][i];
    }
  for (int i = OBSERVED - 1; i >= 0; --i)
    for (int j = 0; j < STATE; ++j) {
      for (int k = i + 1; k < OBSERVED; ++k)
        x[i][j] -= root[k][i] * x[k][j];
      x[i][j] *= root[i][i];
    }
}

void run(const double *restrict move, const double *restrict sense,
         const double *restrict ys, double *restrict lastMean,
         double *restrict lastCov, double *restrict means) {
  double moveT[STATE * STATE], senseT[STATE * OBSERVED];
  transpose(STATE, STATE, move, moveT);
  transpose(OBSERVED, STATE, sense, senseT);
  double mean[STATE] = {0}, cov[STATE * STATE] = {0};
  for (int i = 0; i < STATE; ++i)
    cov[i * STATE + i] = 1;

  for (long t = 0; t < STEPS; ++t) {
    double moved[STATE], product[STATE * STATE];
    multiply(1, STATE, STATE, mean, moveT, moved);
    multiply(STATE, STATE, STATE, move, cov, product);
    multiply(STATE, STATE, STATE, product, moveT, cov);
    for (int i = 0; i < STATE; ++i)
      cov[i * STATE + i] += 0.1;

    double seen[OBSERVED * STATE], spread[OBSERVED][OBSERVED];
    multiply(OBSERVED, STATE, STATE, sense, cov, seen);
    multiply(OBSERVED, STATE, OBSERVED, seen, senseT, (double *)spread);
    for (int i = 0; i < OBSERVED; ++i)
      spread[i][i] += 1;
    double gainT[OBSERVED][STATE], gain[STATE * OBSERVED];
    memcpy(gainT, seen, sizeof gainT);
    factor(spread);
    solve(spread, gainT);
    transpose(OBSERVED, STATE, (double *)gainT, gain);

    double miss[OBSERVED];
    multiply(1, STATE, OBSERVED, moved, senseT, miss);
    for (int i = 0; i < OBSERVED; ++i)
      miss[i] = ys[t * OBSERVED + i] - miss[i];
    multiply(1, OBSERVED, STATE, miss, (double *)gainT, mean);
    for (int i = 0; i < STATE; ++i)
      means[t * STATE + i] = mean[i] += moved[i];
    multiply(STATE, OBSERVED, STATE, gain, seen, product);
    for (int i = 0; i < STATE * STATE; ++i)
      cov[i] -= product[i];
  }
  memcpy(lastMean, mean, sizeof mean);
  memcpy(lastCov, cov, sizeof cov);
}
