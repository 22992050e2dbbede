"""Follows each walk-through in a copy of the demo, as its reader would.

`sh` and `python` blocks are run, a block after "Save this as `NAME`:" is saved, and each line of a
`text` block must be in the output of the commands before it.
"""

import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.conftest import ROOT

PAGES = ROOT / "docs" / "walkthroughs"
BLOCK = re.compile(
    r"(?:Save this as `(?P<file>[^`]+)`:\n\n)?^```(?P<language>\w+)\n(?P<text>.*?)^```$",
    re.DOTALL | re.MULTILINE,
)
DEFAULT_ADDRESS = "http://127.0.0.1:8000"
SERVER_OPTIONS = {"serve": ["--port", "0"], "review": ["--port", "0", "--no-browser"]}


def fetch(url):
    with urlopen(url, timeout=120) as response:
        return response.read().decode()


def stop(process):
    process.send_signal(signal.SIGINT)
    try:
        output, _ = process.communicate(timeout=60)
    finally:
        process.kill()
    assert "Traceback" not in output


class Terminal(ExitStack):
    """Runs a page's command lines, and stops its servers at the end."""

    def __init__(self, cli):
        super().__init__()
        self.cli = cli
        self.address = None

    def run(self, line):
        match shlex.split(line):
            case ["curl", url] if url.startswith(DEFAULT_ADDRESS):
                return fetch(self.address + url.removeprefix(DEFAULT_ADDRESS))
            case ["placeweave", command, *arguments] if command in SERVER_OPTIONS:
                return self.start(command, *arguments, *SERVER_OPTIONS[command])
            case ["placeweave", *arguments, ">", file]:
                Path(file).write_text(self.succeed(arguments).out, "utf-8")
                return ""
            case ["placeweave", *arguments]:
                outcome = self.succeed(arguments)
                return outcome.err + outcome.out
        pytest.fail(f"Cannot run: {line}")

    def succeed(self, arguments):
        outcome = self.cli(*arguments)
        assert outcome.status == 0, f"{shlex.join(arguments)}\n{outcome.err}"
        return outcome

    def start(self, *arguments):
        process = subprocess.Popen(
            [sys.executable, "-m", "placeweave", *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.callback(stop, process)
        said = ""
        for line in process.stdout:
            said += line
            if found := re.search(r"http://127\.0\.0\.1:\d+", line):
                self.address = found[0]
                assert "<title>" in fetch(self.address)
                return said
        pytest.fail(f"{shlex.join(arguments)} did not start:\n{said}")


@pytest.mark.parametrize("reader", ["librarian", "researcher", "publisher", "analyst"])
def test_a_walkthrough_does_what_it_says(reader, built_demo, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(built_demo, tmp_path / "placeweave-demo"))
    output = ""
    with Terminal(cli) as terminal:
        for file, language, text in BLOCK.findall((PAGES / f"{reader}.md").read_text("utf-8")):
            if file:
                Path(file).parent.mkdir(exist_ok=True)
                Path(file).write_text(text, "utf-8")
            elif language == "sh":
                output = "".join(map(terminal.run, text.splitlines()))
            elif language == "python":
                exec(text, {})
            elif language == "text":
                assert [line for line in text.splitlines() if line not in output] == [], output
    assert output, "The page has no commands."
