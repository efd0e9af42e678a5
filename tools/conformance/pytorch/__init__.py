"""The parts of pytorch_exports.py."""
