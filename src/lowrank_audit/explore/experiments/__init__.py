"""One experiment to a module, so that editing one simulates no other again."""
