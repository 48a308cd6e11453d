"""Calculating as a person does: on terms as they are written, with names and brackets kept whole."""
