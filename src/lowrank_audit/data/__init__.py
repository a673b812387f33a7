"""The three tasks on users' own files: `cluster`, `complete` and `crowd`.

Each task is a module with a function `run`, which the command line and the workflow both call.
It reads the file (`readers`), fits a model (`estimators`, `matrices` or `crowds`), says whether
the paper's theory applies to the data (`diagnosis`), and returns a `result.Result`.
"""

# Given in place of a path, this is Zachary's karate club from networkx. Its truth is `club`.
KARATE_CLUB = "networkx:karate_club"
