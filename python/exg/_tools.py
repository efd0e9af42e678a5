"""The console scripts. Most hand their process over to a binary of the package."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

_BIN = Path(__file__).parent / "bin"


def _exec(name: str) -> NoReturn:
    # Python ignores these signals, which the tool would inherit.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    # The tools import ONNX, TFLite and StableHLO models with this interpreter.
    os.environ["EXG_PYTHON"] = sys.executable
    binary = _BIN / name
    try:
        os.execv(binary, [str(binary), *sys.argv[1:]])
    except OSError as error:
        sys.exit(f"{name}: error: cannot run {binary}: {error.strerror}")


def exg_opt() -> NoReturn:
    _exec("exg-opt")


def exg_run() -> NoReturn:
    _exec("exg-run")


def exg_compile() -> NoReturn:
    _exec("exg-compile")


def exg_import_onnx() -> NoReturn:
    try:
        from .onnx._command import main
    except ImportError as error:
        sys.exit(f"exg-import-onnx: error: {error}")
    sys.exit(main())


def exg_import_tflite() -> NoReturn:
    try:
        from ._tflite.command import main
    except ImportError as error:
        sys.exit(f"exg-import-tflite: error: {error}")
    sys.exit(main())


def exg_import_stablehlo() -> NoReturn:
    try:
        from .stablehlo._command import main
    except ImportError as error:
        sys.exit(f"exg-import-stablehlo: error: {error}")
    sys.exit(main())


def exg_pack() -> NoReturn:
    _exec("exg-pack")


def exg_lsp_server() -> NoReturn:
    _exec("exg-lsp-server")
