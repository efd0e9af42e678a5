"""Reads the tests of openxla/stablehlo, and judges what exg makes of them."""
