"""The built wheel, as a user has it: without the repository, and beside folders of their own."""

import ast
import os
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx2 as httpx
import pytest

from benchmarks.gpu.samples import KINDS, send
from benchmarks.processes import listening
from model_core.bundle.reader import ENGLISH, Bundle

ROOT = Path(__file__).parent.parent
# Each is also a module or a folder of ours.
OWN_MODULES = ("service.settings", "service.web.app", "training.cli")


def run(*command, cwd=None):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """A virtual environment with the wheel, which borrows the dependencies from this one."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT)
    venv.create(prefix := folder / "venv", symlinks=True)
    pip = (sys.executable, "-m", "pip", "--python", prefix / "bin" / "python")
    run(*pip, "install", "--no-index", "--no-deps", "--no-compile", *folder.glob("*.whl"))
    (packages(prefix) / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return prefix


def packages(prefix):
    return Path(sysconfig.get_path("purelib", vars={"base": prefix}))


@pytest.fixture(params=[pytest.param("with __init__.py", marks=pytest.mark.slow), "without"])
def project(request, tmp_path):
    for module in OWN_MODULES:
        path = tmp_path / f"{module.replace('.', '/')}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("OWNER = 'user'")
        if request.param != "without":
            path.with_name("__init__.py").touch()
    return tmp_path


def test_it_holds_the_models_and_recipes_and_does_not_need_torch(prefix):
    site = packages(prefix)
    assert Bundle(site / "model_core" / "models" / "en").manifest == Bundle(ENGLISH).manifest
    assert (site / "model_core" / "models" / "en-accurate.tar.xz").exists()
    assert (site / "training" / "recipes" / "parser-default.toml").exists()
    assert (site / "training" / "writer" / "verdicts.tsv").exists()
    assert list(site.glob("training/writer/paraphrases/*.txt"))
    (metadata,) = site.glob("*.dist-info/METADATA")
    lines = metadata.read_text(encoding="utf-8").splitlines()
    torch = [line for line in lines if line.startswith("Requires-Dist: torch")]
    assert torch
    assert all("extra ==" in line for line in torch)


def test_the_files_that_it_leaves_out_hold_no_code():
    for path in (*ROOT.glob("service/**/__init__.py"), *ROOT.glob("training/**/__init__.py")):
        module = ast.parse(path.read_text(encoding="utf-8"))
        assert len(module.body) == bool(ast.get_docstring(module)), path


def test_it_works_beside_a_users_folders_and_hides_neither(prefix, project):
    script = f"""
import importlib, sys
import syntagma

assert "numpy" not in sys.modules, "a client needs no model's libraries"
import model_core, spacy

assert syntagma.__file__.startswith(sys.prefix) and syntagma.load is model_core.load
nlp = spacy.blank("en")
nlp.add_pipe("syntagma", config=dict(device="cpu"))
print(nlp("Dogs bark.")[0].dep_, syntagma.load(device="cpu").parse("Hi")["text"])
print(*(importlib.import_module(name).OWNER for name in {OWN_MODULES}))
"""
    printed = run(prefix / "bin" / "python", "-c", script, cwd=project)
    assert printed.split() == ["nsubj", "Hi", "user", "user", "user"]


def test_the_commands_work_beside_a_users_folders(prefix, project):
    (project / "text.txt").write_text("Dogs bark.")
    command = (prefix / "bin" / "syntagma", "parse", "text.txt", "--device", "cpu")
    assert "\tnsubj\t" in run(*command, cwd=project)
    assert "parser" in run(prefix / "bin" / "syntagma-train", "--help", cwd=project)


def test_it_serves_every_route_and_page(prefix, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    with (
        listening([str(prefix / "bin" / "syntagma"), "serve", "--device", "cpu"]) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{server.port}", trust_env=False) as client,
    ):
        client.timeout = 120
        kinds = {kind.path: kind for kind in reversed(KINDS.values())}  # each route's plainest
        for kind in (*kinds.values(), KINDS["generate, transform"]):
            reply = send(client, kind, ("Dogs chase cats.", "Cats are chased by dogs."))
            assert reply.status_code == 200, reply.text
        routes = client.get("/openapi.json").json()["paths"]
        assets = (ROOT / "service").rglob("playground/*")
        pages = [f"/playground/{file.name}" for file in assets if file.suffix in (".js", ".css")]
        assert pages
        for path in ("/", "/docs", *pages, *(path for path in routes if path not in kinds)):
            assert client.get(path).status_code == 200, path
        server.process.kill()  # or it would finish compiling the kernels that nothing here needs


def test_ray_serve_finds_its_application(prefix, tmp_path):
    pytest.importorskip("ray")
    (tmp_path / "service").mkdir()
    script = "from service.ray_serve import app, Arguments; print(type(app(Arguments())).__name__)"
    assert run(prefix / "bin" / "python", "-c", script, cwd=tmp_path) == "Application\n"


@pytest.mark.slow
def test_a_users_type_checker_sees_the_results_types(prefix, tmp_path):
    script = """
import syntagma
for model in (syntagma.load(), syntagma.Client("")):
    reveal_type(model.parse("a")["sentences"][0]["words"][0]["head"])
    reveal_type(model.generate(["a"])[0]["candidates"][0]["faithful"])
    reveal_type(model.parse("a", format="conllu")["conllu"])
    reveal_type(model.syntax(pos="NN")["candidates"][0]["log_prob"])
    model.parse(["a"], on_error="continue")[0]["error"]
"""
    # Reading these would take a minute.
    skipped = "[mypy]\n[mypy-numba.*,numpy.*,spacy.*,torch.*,triton.*]\nfollow_imports = skip"
    (tmp_path / "mypy.ini").write_text(skipped)
    mypy = (sys.executable, "-m", "mypy", "--python-executable", prefix / "bin" / "python")
    revealed = re.findall(r'is "(?:builtins\.)?(\w+)"', run(*mypy, "-c", script, cwd=tmp_path))
    assert revealed == ["int", "bool", "str", "float"]
