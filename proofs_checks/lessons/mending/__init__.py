"""The candidates for a repair, and what tells a convincing one from one that is merely true."""
