"""The commands on proofs."""

COMMANDS = ()
