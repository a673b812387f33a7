"""Whether a paper's theory applies to a user's graph, matrix or votes."""
