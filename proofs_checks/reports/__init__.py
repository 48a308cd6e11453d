"""Results for people and for scripts: the terminal, JSON, LaTeX, and a page. It decides no verdict."""
