"""The commands at the head of the Compose file, by Compose itself. They need no Docker engine."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FILE = (ROOT / "docker-compose.yml").read_text("utf-8")
(STOP,) = re.findall(r"^# docker compose (.*) down ", FILE, re.MULTILINE)


def selected(flags):
    command = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(command[0]) or subprocess.run([*command, "version"]).returncode:
        pytest.skip("needs Docker Compose")
    command += [*shlex.split(flags), "config", "--services"]
    return set(subprocess.check_output(command, cwd=ROOT, text=True).split())


def test_the_command_that_stops_them_all_selects_every_service():
    services = FILE[FILE.index("\nservices:") : FILE.index("\nvolumes:")]
    assert selected(STOP) == set(re.findall(r"^  (\w+):$", services, re.MULTILINE))
    assert selected("") == {"cpu"}


def test_the_manual_gives_that_command():
    assert f"docker compose {STOP} down" in (ROOT / "docs" / "deployment.md").read_text("utf-8")
