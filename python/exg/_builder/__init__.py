"""The builder, in four layers, each of which uses only those before it.

1. `polynomials`, `formulas` and `extents` compute with open sizes.
2. `syntax`, `emitter` and `scalars` write typed SSA text, with regions, locations and constants.
3. `value`, `tracing` and the files of functions give it NumPy's manners, and `methods` ties them together.
4. `builder` traces Python functions into graphs.
"""

from . import methods

methods.install()
