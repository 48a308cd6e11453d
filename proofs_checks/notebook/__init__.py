"""Claims in Jupyter and IPython: `%load_ext proofs_checks`, and then `%%claims` cells."""
