import pytest
from click.testing import CliRunner

from counterplay.cli import main
from counterplay.training import start, train
from tests.training.run_support import install


@pytest.fixture
def walk(monkeypatch, tmp_path):
    """Trains the walk in `tmp_path / "run"`, with no picture and, unless asked, no evaluation."""
    install(monkeypatch)
    monkeypatch.setattr(start, "_draw", lambda *arguments: None)

    def run(game="tic_tac_toe", out=tmp_path / "run", settings=None, **options):
        if "seconds" not in options and not options.get("resume"):
            options.setdefault("steps", 10)
        return train(game, "walk", out, settings={"eval_games": 0, **(settings or {})}, **options)

    return run


@pytest.fixture
def command():
    return lambda *words, **options: CliRunner().invoke(main, list(map(str, words)), **options)
