"""The inner loops of sampling, embedding and clustering graphs, compiled by numba."""
