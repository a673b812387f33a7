"""What the `complete` task uses to fill a matrix and to score the result."""
