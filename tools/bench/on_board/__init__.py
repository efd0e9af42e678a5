"""Builds the bare-metal example around a model, and measures it under QEMU."""
