"""The proof of Theorem 1.1: its statements, and its steps in the order of the paper."""
