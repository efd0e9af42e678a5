"""The parts of tosa.py."""
