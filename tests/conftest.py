"""These tests drive the installed `evoteam` command from outside."""

import json
import os
import subprocess

import pytest


@pytest.fixture
def evoteam(tmp_path):
    def run(*arguments, **environment):
        command = ["evoteam", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout

    return run
