"""Kim and Chung: rank-1 matrix completion by gradient descent from a small random start."""
