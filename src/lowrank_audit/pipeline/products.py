"""Names that are now at home in `lowrank_audit.paper`."""

from lowrank_audit.paper.declared import Declared as Product
from lowrank_audit.paper.products import SETTINGS, Plot, Table, figure, table

__all__ = ["SETTINGS", "Plot", "Product", "Table", "figure", "table"]
