"""Links of scalar mathematics that have no verdict yet: arithmetic, series, integrals, chances."""
