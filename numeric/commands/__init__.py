"""The survey commands. Each module holds one, and imports NumPy only when it runs."""
