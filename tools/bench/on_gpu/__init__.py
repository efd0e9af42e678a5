"""The parts of gpu.py and gpu_counts.py.

They travel to a machine without MLIR, so they import only `programs` of this project.
"""
