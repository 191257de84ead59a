import json
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

import ibweave

SOURCE = Path(__file__).resolve().parents[2]
PROGRAM = Path(ibweave.__file__).resolve().parents[2] / "ibweave"


def command(line):
    return subprocess.run([PROGRAM, *line.split()], capture_output=True, text=True, timeout=120)


def printed_json(line):
    return json.loads(command(line + " --json").stdout)


def python(program, *arguments):
    """For what could end the interpreter."""
    return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, timeout=120)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working directory, with the files that the tests of the command's interface use."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "files").symlink_to(SOURCE / "tests/interface/files")
    (tmp_path / "cases").symlink_to(SOURCE / "tests/cases")
    warnings.simplefilter("ignore", ibweave.FabricWarning)
    return tmp_path
