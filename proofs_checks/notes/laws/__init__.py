"""Probability in notes: derived laws, conditional laws, densities and proportionalities."""
