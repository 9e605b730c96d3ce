"""The README's examples run as they are written."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from counterplay import Client

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", README, re.MULTILINE | re.DOTALL)


def test_the_python_example_gets_a_move(server):
    (program,) = blocks("python")
    program = program.replace("127.0.0.1:50051", server.address)
    said = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert re.fullmatch(r"[1-7]\n", said)


def test_make_run_serves_until_it_is_stopped():
    if Path(sys.prefix).resolve() != (ROOT / ".venv").resolve():
        pytest.skip("make would first build an environment of its own")
    assert blocks("sh")[0].startswith("make run ")
    command = ["make", "--silent", "run", "ARGS=--port 0 --http-port 0"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as make:
        try:
            address = make.stdout.readline().split()[-1]
            assert make.stdout.readline() == "ready\n"
            with Client(address) as client:
                assert client.choose_move("connect_four", "1 2 1 2 1").move == "1"
        finally:
            make.send_signal(signal.SIGTERM)


@pytest.mark.learning
def test_the_commands_train_a_player_that_beats_random(tmp_path):
    (commands,) = (block for block in blocks("sh") if block.startswith("counterplay "))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    said = subprocess.check_output(
        ["bash", "-e", "-c", commands],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        input="quit\n",
        text=True,
    )
    score = re.search(r"^\S*runs/c4 against random: ([\d.]+)%", said, re.MULTILINE)
    assert float(score[1]) > 80
    assert (tmp_path / "runs/match/report.html").exists()


def test_every_link_in_the_docs_leads_somewhere():
    def anchors(page):
        titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        text = page.read_text(encoding="utf-8")
        for name, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            assert not anchor or anchor in anchors(target), (page.name, name, anchor)
