"""The loops of the block model that numba compiles."""
