"""Runs the examples of the pages about Python and users' worlds.

A block with a title is written to that file. The others run in order, unless they are marked `notest`.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)"| (notest))?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", ["tutorial", "python", "own-worlds", "protocol", "cluster"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "examples"), prepend=os.pathsep)
    monkeypatch.syspath_prepend(tmp_path)
    text, names = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8"), {}
    blocks = BLOCK.findall(text)
    assert 2 * len(blocks) == text.count("```") > 0
    for language, title, skipped, code in blocks:
        if title:
            Path(title).write_text(code, encoding="utf-8")
        elif language == "sh":
            subprocess.run(["sh", "-ec", code], check=True)
        elif language == "python" and not skipped:
            exec(code, names)
