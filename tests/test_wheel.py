import subprocess
import sys
import zipfile
from pathlib import Path

from model_core.bundle.reader import ENGLISH, Bundle


def test_the_wheel_holds_the_models_and_recipes_and_does_not_need_torch(tmp_path):
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run(command, cwd=Path(__file__).parent.parent, check=True, capture_output=True)
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        wheel.extractall(tmp_path)
    assert Bundle(tmp_path / "model_core" / "models" / "en").manifest == Bundle(ENGLISH).manifest
    assert (tmp_path / "training" / "recipes" / "parser-default.toml").exists()
    (metadata,) = tmp_path.glob("*.dist-info/METADATA")
    lines = metadata.read_text(encoding="utf-8").splitlines()
    torch = [line for line in lines if line.startswith("Requires-Dist: torch")]
    assert torch
    assert all("extra ==" in line for line in torch)
