"""The TFLite front end. Arm's converter translates the model to TOSA; this package gives it its sizes and names."""

from importlib.util import find_spec

if find_spec("tosa_converter_for_tflite") is None:
    raise ModuleNotFoundError("TFLite models need Arm's converter: pip install tosa-converter-for-tflite")
