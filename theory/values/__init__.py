"""The values of formulas at arrays. It imports NumPy, so a Model imports it only when a formula is called."""
