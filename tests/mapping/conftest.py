import textwrap

import pytest

from placeweave import mapping


@pytest.fixture
def written(tmp_path):
    """Writes a mapping with the prefix `ex:`, and files beside it."""

    def write(mappings, files=None):
        for name, content in (files or {}).items():
            data = content if isinstance(content, bytes) else content.encode()
            (tmp_path / name).write_bytes(data)
        body = textwrap.indent(textwrap.dedent(mappings), "  ")
        path = tmp_path / "mapping.yml"
        path.write_text(f"prefixes:\n  ex: http://example.org/\nmappings:\n{body}", "utf-8")
        return path

    return write


@pytest.fixture
def mapped(written):
    """Runs a mapping, and gives its quads as short lines."""

    def run(mappings, files=None, **options):
        frames = mapping.run(mapping.read(written(mappings, files)), **options)
        lines = {" ".join(row) for frame in frames for row in frame.iter_rows()}
        return {
            line.replace("http://example.org/", "").replace("http://www.w3.org/2001/XMLSchema#", "")
            for line in lines
        }

    return run
