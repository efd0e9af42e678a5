"""The version of the package."""

from importlib import metadata


def _find_version() -> str:
    try:
        return metadata.version("exg")
    except metadata.PackageNotFoundError:
        return "0+source"  # a source tree that is not installed


__version__ = _find_version()
