"""Slips that show in the look of a formula, whatever its symbols mean and whether or not it can be read."""
