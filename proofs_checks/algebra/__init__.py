"""Work on the kernel's polynomials that nothing has to trust: matching, rewriting, and the simplest form."""
