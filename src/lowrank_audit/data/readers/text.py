"""Open a user's file, decompress it and decode it, within the limits on its size.

Every reader in this package gets its text from here.
"""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.quoting import quoted
from lowrank_audit.data import limits

BLOCK_CHARACTERS = 1 << 20
LONGEST_LINE = 1 << 24  # in characters; this bounds the memory for a file with no line ends
# The second form is how UTF-8's byte order mark looks when it is decoded as Latin-1.
BYTE_ORDER_MARK = re.compile("^(\ufeff|ï»¿)")
ARCHIVE_OR_BINARY = re.compile(
    r"(?i)\.(zip|7z|rar|tar|tar\.gz|tgz|xz|xls[xm]?|ods|numbers|parquet|np[yz])$"
)
# The value of --encoding. It is a context variable so that the readers need not pass it on.
CHOSEN_ENCODING = ContextVar[str | None]("CHOSEN_ENCODING", default=None)


@contextmanager
def encoded(name: str | None) -> Iterator[None]:
    """Read every file inside the `with` block in this encoding. None means the format's own."""
    token = CHOSEN_ENCODING.set(name)
    try:
        yield
    finally:
        CHOSEN_ENCODING.reset(token)


@contextmanager
def _open_bytes(path: Path, limit: int) -> Iterator[BinaryIO]:
    """Open a file of at most `limit` bytes. Arrow decompresses it if its suffix names a codec."""
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise InputError(f"{path} is not a regular file")
        if ARCHIVE_OR_BINARY.search(path.name):
            raise InputError(f"{path} is no text file; unpack it, or save its table as CSV")
        limits.require(path, size, limit, "bytes")
        with pa.input_stream(path) as stream:
            yield stream
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error


def read_blocks(
    path: Path, limit: int = limits.FILE_BYTES, default_encoding: str = "utf-8"
) -> Iterator[str]:
    """Yield the text in blocks of whole lines, with every kind of line end turned into `\\n`."""
    user_encoding = CHOSEN_ENCODING.get()
    encoding = user_encoding or default_encoding
    size = 0
    with _open_bytes(path, limit) as stream:
        try:
            text = io.TextIOWrapper(stream, encoding)
            while block := text.read(BLOCK_CHARACTERS):
                is_first = size == 0
                rest_of_line = text.readline(LONGEST_LINE)
                size += len(block) + len(rest_of_line)
                limits.require(path, size, limit, "bytes")
                limits.require(path, len(rest_of_line), LONGEST_LINE - 1, "characters in a line")
                # Text in UTF-16 can decode as UTF-8 without an error, but is then full of zero
                # bytes.
                if "\0" in block:
                    raise UnicodeError("it has a zero byte")
                if is_first:
                    block = BYTE_ORDER_MARK.sub("", block)
                yield block + rest_of_line
        except LookupError as error:
            raise InputError(f"--encoding {quoted(encoding)} is no encoding of text") from error
        except UnicodeError as error:
            raise InputError(
                f"{path} is not {user_encoding or 'UTF-8'} text ({error}). "
                "Name its encoding with --encoding: a spreadsheet's is cp1252 or utf-16"
            ) from error


def read_bytes(path: Path, limit: int) -> bytes:
    with _open_bytes(path, limit) as stream:
        # A compressed file may expand past the limit. Reading one byte more is enough to tell.
        content = stream.read(limit + 1)
    limits.require(path, len(content), limit, "bytes")
    return content


def read_lines(path: Path, limit: int = limits.FILE_BYTES) -> Iterator[str]:
    for block in read_blocks(path, limit):
        yield from io.StringIO(block)


def read_start(path: Path) -> str:
    """Return the first block of a file, from which to tell its format.

    The keywords of every format are ASCII, so this decodes as Latin-1, which never fails.
    """
    return next(read_blocks(path, default_encoding="latin-1"), "")
