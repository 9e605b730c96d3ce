"""The package works once installed, away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from counterplay import Client
from tests.server.harness import server_process

ROOT = Path(__file__).parent.parent
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation")


def run(*command, cwd):
    return subprocess.check_output(command, cwd=cwd, text=True)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree, so that what is not yet committed is tested too."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "counterplay", folder / "counterplay", ignore=ignore)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", *author, "commit", "--quiet", "--no-gpg-sign", "-m", "Test", cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_serves_a_move(repository, tmp_path, source):
    home = tmp_path / "environment"
    venv.create(home, symlinks=True)
    python = home / "bin" / "python"
    # Lends this environment's dependencies. Its own .pth files, and so the checkout, stay out.
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "hatchling", "build", "-twheel", "-d", tmp_path, cwd=repository)
        (requirement,) = tmp_path.glob("*.whl")
    run(python, "-m", "pip", "install", *OFFLINE, "--ignore-installed", requirement, cwd=tmp_path)

    found = run(python, "-c", "import counterplay; print(counterplay.__file__)", cwd=tmp_path)
    assert Path(found.strip()).is_relative_to(home)
    assert (packages / "counterplay" / "py.typed").exists()
    with server_process(command=[home / "bin" / "counterplay"], cwd=tmp_path) as server:
        server.wait_until_ready()
        with Client(server.address) as client:
            assert client.choose_move("connect_four", "1 2 1 2 1").move == "1"
