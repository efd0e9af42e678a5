"""`python -m exg.onnx`, which is `exg-import-onnx`."""

import sys

from ._command import main

sys.exit(main())
