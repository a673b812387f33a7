# Each job's receipt already covers its params and its code, by content.
rerun-triggers: [mtime]
# After kill -9 a plain rerun goes on: the package holds a lock that dies with its process.
rerun-incomplete: true
nolock: true
# The jobs are few and alike, and the default scheduler starts a solver for each choice.
scheduler: greedy
quiet: [rules, host]
