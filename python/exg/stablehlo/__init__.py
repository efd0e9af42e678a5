"""The StableHLO front end. `exg.compile` uses it for StableHLO in any form, and for a `jax.export.Exported`."""

from importlib.util import find_spec

if find_spec("jaxlib") is None:
    raise ModuleNotFoundError("StableHLO needs the package jaxlib, for its parser: pip install jaxlib", name=__name__)

from ._importer import import_module

__all__ = ["import_module"]
