"""Each study's hypothesis, its fit, and the answer computed from them."""
