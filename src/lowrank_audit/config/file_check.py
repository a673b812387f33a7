"""Checks of a config file's text, for the mistakes that a YAML parser hides or reports badly.

`settings.read` calls `check_config_file` for every file that it reads. Snakemake parses the files
of `--configfile` by itself, so those need a call too. This module imports nothing heavy, so that
`cli/workflow.py` can make that call before Snakemake starts.
"""

from pathlib import Path

import yaml

from lowrank_audit.base.errors import InputError

# The loader written in C is much faster, but not every build of PyYAML has it.
LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
MERGE_TAG = "tag:yaml.org,2002:merge"  # The key `<<`, which copies in another mapping's keys.


def check_config_file(path: Path) -> None:
    """Raise an `InputError` if the file is not UTF-8, or gives a key twice in one mapping.

    A file that is missing, or is not valid YAML, passes: whoever reads it next reports that.
    """
    # This also passes over a pipe. It can be read only once, so a check would leave it empty.
    if not path.is_file():
        return
    try:
        root = yaml.compose(path.read_bytes().decode("utf-8"), LOADER)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(
            f"the config {path} is not UTF-8, from line {line}. It may have been saved as"
            " Windows-1252 or UTF-16: save it again with the encoding UTF-8."
        ) from None
    except (OSError, yaml.YAMLError):
        return
    if root is not None:  # An empty file has no root.
        _refuse_repeated_keys(path, root, above=(), visited=set())


def _refuse_repeated_keys(
    path: Path, node: yaml.Node, above: tuple[str, ...], visited: set[yaml.Node]
) -> None:
    """Check this node and all below it. `above` holds the keys that lead to it."""
    if node in visited:  # YAML's aliases let a node appear many times, even inside itself.
        return
    visited.add(node)
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _refuse_repeated_keys(path, item, above, visited)
    elif isinstance(node, yaml.MappingNode):
        first_lines: dict[tuple[str, str], int] = {}
        for key, value in node.value:
            keys = above
            if isinstance(key, yaml.ScalarNode) and key.tag != MERGE_TAG:
                keys = (*above, key.value)
                identity = (key.tag, key.value)  # The tag tells the number 1 from the text "1".
                line = key.start_mark.line + 1
                if identity in first_lines:
                    raise _repeated_key_error(path, keys, first_lines[identity], line)
                first_lines[identity] = line
            _refuse_repeated_keys(path, value, keys, visited)


def _repeated_key_error(path: Path, keys: tuple[str, ...], first: int, second: int) -> InputError:
    lines = f"line {first}" if first == second else f"lines {first} and {second}"
    return InputError(
        f"the config {path} has the key {'.'.join(keys)} twice, on {lines}, and only the last"
        " would count. Merge the two into one, or remove one."
    )
