"""Input past a limit is refused by a process whose memory and processor time are capped."""

import gzip
import resource
import subprocess
import sys

import pytest

from tests.projects import AREA, HEAD, OUTLINE

CAPS = {resource.RLIMIT_DATA: 3 << 30, resource.RLIMIT_CPU: 60}
BUILD = ["build"]
SHACL = "@prefix sh: <http://www.w3.org/ns/shacl#> . <urn:s> sh:targetNode <urn:x> ; "
DEEP_PATH = "[ sh:inversePath " * 5000 + "<urn:p>" + "]" * 5000


def project(name, content):
    source = f'[sources.a]\nkind = "poi"\nfile = "{name}"\n'
    return {"placeweave.toml": HEAD + source, name: content}


def laughs():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "\n".join(["a0: &a0 [x]", *levels, "mappings: {m: {sources: a.csv, po: *a11}}"])


CASES = {
    "unpacked size": (
        lambda: project("a.csv.gz", gzip.compress(b"0" * (64 << 20), 9) * 100),
        BUILD,
        "500 times its size",
    ),
    "columns": (lambda: project("a.csv", "a," * 1_000_000), BUILD, "16,384"),
    "JSON nesting": (lambda: project("a.json", "[" * 100_000 + "]" * 100_000), BUILD, "nest"),
    "cells": (
        lambda: {"placeweave.toml": HEAD + "[area]\nbounds = [0, 40, 20, 60]"},
        BUILD,
        "2,000,000",
    ),
    "near pairs": (
        lambda: {"placeweave.toml": f"{HEAD}{AREA}[regions]\nnear = 1e7", "area.csv": OUTLINE},
        BUILD,
        "50,000,000",
    ),
    "a mapping's expansion": (lambda: {"m.yml": laughs()}, ["map", "m.yml", "-o", "a.nq"], "m.yml"),
    "a path's nesting": (
        lambda: {"s.ttl": f"{SHACL} sh:minCount 1 ; sh:path {DEEP_PATH} ."},
        ["validate", "s.ttl", "--shapes", "s.ttl"],
        "20",
    ),
}


def capped():
    for limit, most in CAPS.items():
        resource.setrlimit(limit, (most, most))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
@pytest.mark.parametrize("case", CASES)
def test_a_refusal_fits_under_the_caps(tmp_path, case):
    make_files, arguments, words = CASES[case]
    for name, content in make_files().items():
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    command = [sys.executable, "-m", "placeweave", *arguments]
    done = subprocess.run(command, cwd=tmp_path, preexec_fn=capped, capture_output=True, text=True)
    assert done.returncode == 2, done.stderr
    assert words in done.stderr
    assert "Traceback" not in done.stderr
