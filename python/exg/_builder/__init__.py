"""The builder, in three layers, each of which uses only those before it.

1. `syntax` and `emitter` write typed SSA text, with regions, locations and constants.
2. `value`, `tracing` and the files of functions give it NumPy's manners.
3. `builder` traces Python functions into graphs.
"""

# `value` and the functions behind its methods import each other, which works if it goes first.
from . import value as value
