"""The simulations of the block model."""
