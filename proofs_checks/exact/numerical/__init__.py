"""Searches in floating point. They only propose: every point is rounded and checked exactly.

This package imports NumPy, so it is itself imported only when a search gets this far.
"""
