"""What the parent settles for its workers. The GPUs and the workers' processes are mocked."""

import logging
import os
import shutil
from unittest.mock import Mock, patch

import pytest

from model_core.command_line import run_app
from model_core.errors import BundleError, DeviceError, SyntagmaError
from model_core.runtime import devices
from service import cli, server
from service.batch import workers
from service.listening import Listener
from service.settings import Settings
from tests.support import FIXTURES


@pytest.fixture
def start(monkeypatch):
    """Returns a function that starts one worker, and gives its device, its GPU and its bundles."""
    monkeypatch.setattr(os, "environ", dict(os.environ))
    for name in ("start_logging", "bind", "supervise", "load_app", "_run"):
        monkeypatch.setattr(server, name, Mock())

    def worker(slot):
        with patch.dict(os.environ):
            server.supervise.call_args.args[0](Listener(None, [], slot))
            settings, bundles = server.load_app.call_args.args
            return settings.device, os.environ.get("CUDA_VISIBLE_DEVICES"), bundles

    return worker


def machine(monkeypatch, driver=True, build="13.0", gpus=0):
    monkeypatch.setattr(devices, "_has_cuda_driver", lambda: driver)
    monkeypatch.setattr("torch.version.cuda", build)
    monkeypatch.setattr("torch.cuda.is_available", lambda: gpus > 0)
    monkeypatch.setattr("torch.cuda.device_count", lambda: gpus)


@pytest.mark.parametrize(
    ("gpus", "visible", "taken"),
    [
        (1, None, ["0", "0", "0"]),
        (2, None, ["0", "1", "0"]),
        (2, "5, GPU-8932f937,-1", ["5", "GPU-8932f937", "5"]),
    ],
)
def test_workers_take_the_gpus_in_turn(start, monkeypatch, gpus, visible, taken):
    machine(monkeypatch, gpus=gpus)
    os.environ.pop("CUDA_VISIBLE_DEVICES", None)
    os.environ |= {"CUDA_VISIBLE_DEVICES": visible} if visible else {}
    with patch.object(server, "open_bundles", return_value={}):
        server.serve(Settings(workers=3))
    assert [start(slot)[:2] for slot in range(3)] == [("cuda", gpu) for gpu in taken]


def test_the_workers_for_a_file_take_the_gpus_in_turn(monkeypatch, tmp_path):
    machine(monkeypatch, gpus=2)
    monkeypatch.setattr(os, "environ", {**os.environ, "CUDA_VISIBLE_DEVICES": "4,7"})
    pool = Mock(side_effect=SyntagmaError("no processes"))
    for name, mock in {
        "ProcessPoolExecutor": pool,
        "signal": Mock(),
        "end_with_parent": Mock(),
    }.items():
        monkeypatch.setattr(workers, name, mock)
    (text := tmp_path / "text.txt").write_text("Dogs bark.")
    with pytest.raises(SystemExit, match="no processes"):
        run_app(cli.app, ["parse", str(text), "--workers", "3"])
    *_, start_worker, arguments = pool.call_args.args
    taken = []
    for _ in range(3):
        start_worker(*arguments)
        taken.append(os.environ["CUDA_VISIBLE_DEVICES"])
    assert taken == ["4", "7", "4"]


@pytest.mark.parametrize(
    ("driver", "build", "level", "cause"),
    [
        (False, "13.0", "INFO", "no NVIDIA driver"),
        (True, None, "WARNING", "it is a CPU build"),
        (True, "13.0", "WARNING", "CUDA 13.0 or newer"),
    ],
)
def test_auto_says_why_it_takes_the_cpu(monkeypatch, caplog, driver, build, level, cause):
    machine(monkeypatch, driver, build)
    with caplog.at_level(logging.INFO, "syntagma"):
        assert devices.choose_backend("cpu").device == devices.choose_backend("auto").device
    (record,) = caplog.records
    assert (record.levelname, cause in record.message) == (level, True)
    with pytest.raises(DeviceError, match="torch finds no GPU"):
        devices.choose_backend("cuda")


def test_a_new_worker_loads_the_bundles_of_the_start(start, tmp_path):
    models, old = tmp_path / "models", tmp_path / "old"
    models.mkdir()
    shutil.copytree(FIXTURES / "format-1" / "tiny", old)
    (models / "tiny").symlink_to(old)
    server.serve(Settings(workers=2, models=models, device="cpu"))
    version = start(0)[2]["tiny"].manifest.version

    (models / "tiny").unlink()
    (models / "tiny").symlink_to(FIXTURES / "format-2" / "tiny")
    (models / "added").symlink_to(FIXTURES / "format-3" / "tiny")
    bundles = start(1)[2]
    assert ([*bundles], bundles["tiny"].manifest.version) == (["en", "tiny"], version)

    shutil.rmtree(old)
    with pytest.raises(BundleError, match="has changed since the server started"):
        start(1)
