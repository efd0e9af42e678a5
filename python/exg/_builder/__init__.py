"""The builder, in three layers, each of which uses only those before it.

1. `syntax` and `emitter` write typed SSA text, with regions, locations and constants.
2. `value`, `tracing` and the files of functions give it NumPy's manners, and `methods` ties them together.
3. `builder` traces Python functions into graphs.
"""

from . import methods

methods.install()
