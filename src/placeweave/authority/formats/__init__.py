"""Authority files. Each is streamed into an index once, and later opened from the cache."""

from placeweave.authority.formats.opening import open_file, read_file

__all__ = ["open_file", "read_file"]
