"""The standard results of a course with their proofs, kept as data and told in the user's notation."""
