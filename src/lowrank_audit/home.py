"""Where the Snakefile, the configs and the published tables are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent

# A wheel carries them inside the package; a checkout has them at its top level.
HOME = PACKAGE / "_home" if (PACKAGE / "_home").is_dir() else PACKAGE.parents[1]

# Copies of the tables that the commands quote. No run writes here; `make publish` does.
PUBLISHED = PACKAGE / "published"
