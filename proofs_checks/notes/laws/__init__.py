"""The laws that notes derive: those of statistics, and the conditional laws of a normal vector."""
