"""Where the Snakefile, the configs and the published tables are.

The command line, the config reader and the report use these paths to find the files that we ship.
"""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent

# The folder with the Snakefile and the configs. A wheel carries those inside the package, and a
# checkout has them at its top level.
HOME = PACKAGE / "_home" if (PACKAGE / "_home").is_dir() else PACKAGE.parents[1]

PUBLISHED = PACKAGE / "published"
"""The folder of the published tables that the commands quote. Only `make publish` writes here.

>>> (PUBLISHED / "claims.csv").is_file()
True
"""
