"""Files that are compressed with gzip, bzip2 or xz."""

import bz2
import gzip
import lzma
import zlib
from typing import IO, cast

from eigenlens.data.limits import check_size

DECOMPRESSION_ERRORS = (EOFError, OSError, zlib.error, lzma.LZMAError)
_CHUNK_BYTES = 2**24


def decompressed(file: IO[bytes]) -> IO[bytes]:
    file.seek(0)
    start = file.read(10)
    file.seek(0)
    if start.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], gzip.GzipFile(fileobj=file))
    if start.startswith(b"BZh") and start.endswith(b"1AY&SY"):
        return bz2.BZ2File(file)
    return lzma.LZMAFile(file) if start.startswith(b"\xfd7zXZ\0") else file


def decompressed_within_limit(file: IO[bytes], name: str) -> IO[bytes]:
    """It is measured first, in flat memory, since the size that a packed file records may be false."""
    stream, size = decompressed(file), 0
    while stream is not file and (chunk := stream.read(_CHUNK_BYTES)):
        check_size(size := size + len(chunk), name, unpacked=True)
    stream.seek(0)
    return stream
