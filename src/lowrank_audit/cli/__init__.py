"""The `lowrank-audit` command."""
