"""The parts of the `complete` task: the matrix as read, the models that fill it, and the scores."""
