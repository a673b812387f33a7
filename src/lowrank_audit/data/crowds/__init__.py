"""What the `crowd` task uses to turn votes into answers."""
