"""The two algorithms on the user's own files, and whether the theory applies to them."""

# In place of a path: Zachary's karate club as networkx ships it, with the attribute `club`.
KARATE_CLUB = "networkx:karate_club"
