/*===- reservoirs.c - The program `reservoirs`, as plain loops ------------===*/

#include <math.h>

#ifndef STEPS
enum { STEPS = 600, TANKS = 24 };
#endif

/// What the backward pass needs of each step.
static float history[STEPS][TANKS], misses[STEPS];

void run(const float *restrict rates, const float *restrict rain,
         float *restrict loss, float *restrict gradient) {
  float shares[TANKS], levels[TANKS], squares = 0;
  for (int k = 0; k < TANKS; ++k) {
    shares[k] = 1 / (1 + expf(-rates[k]));
    levels[k] = 1;
  }
  for (int t = 0; t < STEPS; ++t) {
    float inflow = rain[t];
    for (int k = 0; k < TANKS; ++k) {
      float outflow = shares[k] * levels[k];
      history[t][k] = levels[k];
      levels[k] += inflow - outflow;
      inflow = outflow;
    }
    misses[t] = inflow - 0.5f;
    squares += misses[t] * misses[t];
  }
  *loss = squares / STEPS;

  // The derivatives of the loss. Past the last tank is that by the discharge.
  float byLevel[TANKS + 1] = {0}, byShare[TANKS] = {0};
  for (int t = STEPS - 1; t >= 0; --t) {
    byLevel[TANKS] = misses[t] * (2.0f / STEPS);
    for (int k = 0; k < TANKS; ++k) {
      float byOutflow = byLevel[k + 1] - byLevel[k];
      byShare[k] += byOutflow * history[t][k];
      byLevel[k] += byOutflow * shares[k];
    }
  }
  for (int k = 0; k < TANKS; ++k)
    gradient[k] = byShare[k] * shares[k] * (1 - shares[k]);
}
