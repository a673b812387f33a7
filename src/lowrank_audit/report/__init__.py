"""The HTML report, its LaTeX files and the galleries in figures/. They only read results."""
