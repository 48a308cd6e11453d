"""Simulation studies: repeated samples from a population whose truth is known."""
