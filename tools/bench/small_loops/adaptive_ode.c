/*===- adaptive_ode.c - The program `adaptive_ode`, as a plain loop -------===*/

#include <math.h>

#ifndef SPAN
enum { SPAN = 200 };
#endif

typedef struct {
  double x, v;
} State;

static inline State slope(State y) {
  return (State){y.v, 2 * (1 - y.x * y.x) * y.v - y.x};
}

static inline State advance(State y, double h, State rate) {
  return (State){y.x + h * rate.x, y.v + h * rate.v};
}

void run(const State *start, State *end) {
  State y = *start;
  for (double t = 0, h = 1e-3; t < SPAN;) {
    h = h < SPAN - t ? h : SPAN - t;
    State a = slope(y);
    State b = slope(advance(y, h / 2, a));
    State c = slope(advance(y, 0.75 * h, b));
    State sum = {2 * a.x + 3 * b.x + 4 * c.x, 2 * a.v + 3 * b.v + 4 * c.v};
    State next = advance(y, h / 9, sum);
    State d = slope(next);
    State miss = {-5 * a.x + 6 * b.x + 8 * c.x - 9 * d.x,
                  -5 * a.v + 6 * b.v + 8 * c.v - 9 * d.v};
    double error = h * (1e7 / 72) * sqrt(miss.x * miss.x + miss.v * miss.v);
    if (error <= 1) {
      t += h;
      y = next;
    }
    double growth = 0.9 * pow(error, -1.0 / 3);
    h *= growth < 0.2 ? 0.2 : growth > 5 ? 5 : growth;
  }
  *end = y;
}
