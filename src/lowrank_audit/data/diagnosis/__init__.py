"""Say whether a paper's theory applies to a user's graph, matrix or votes.

After its own work, each task fits the paper's random model to the data (`graphs`, `matrices`,
`crowds`). The resulting `common.Diagnosis` is printed with the result, and `plot` draws it.
"""
