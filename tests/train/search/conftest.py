import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

TINY = {"env": "MountainCar-v0", "noop": 1, "train_steps": 600, "hidden_dim": 8, "epochs": 1, "batch_size": 64}
TINY |= {"updates_per_epoch": 100, "evaluation": {"random_steps": 800}}
PASSWORD = "s3cret-pa55"
PATIENCE = 240  # seconds; only a hung search takes so long


@pytest.fixture(scope="session")
def recipe(tmp_path_factory):
    """Writes a recipe whose trials take a fraction of a second."""

    def write(**changes):
        path = tmp_path_factory.mktemp("recipe") / "tiny.yaml"
        path.write_text(json.dumps(TINY | changes))
        return str(path)

    return write


class Search:
    """`readout-train search`, in a process group of its own."""

    def __init__(self, folder, arguments, cwd):
        line = [Path(sys.executable).with_name("readout-train"), "search", "--out-dir", folder, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self.folder, self.process = folder, subprocess.Popen(line, cwd=cwd, start_new_session=True, **pipes)

    def wait_for_trial(self, number):
        deadline, summary = time.monotonic() + PATIENCE, self.folder / "summary.json"
        while time.monotonic() < deadline:
            assert self.process.poll() is None, self.output()
            unfinished = json.loads(summary.read_text())["unfinished"] if summary.exists() else []
            if any(t["number"] == number and t["state"] == "running" and t["params"] for t in unfinished):
                return
            time.sleep(0.02)
        pytest.fail(f"trial {number} never ran")

    def workers(self):
        children = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text().split()
        return [int(pid) for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()]

    def output(self):
        """Returns once the workers have ended too, since they hold the pipe."""
        return self.process.communicate(timeout=PATIENCE)[0]


@pytest.fixture
def launch(tmp_path):
    """Starts searches from a folder with a train.py of its own, and leaves none running."""
    (tmp_path / "train.py").write_text("raise SystemExit('the wrong train')")
    started = []

    def start(folder, *arguments):
        started.append(Search(folder, arguments, tmp_path))
        return started[-1]

    yield start
    for search in started:
        if search.process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(search.process.pid, signal.SIGKILL)
            search.output()


def postgres_binaries():
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    if shutil.which("pg_config"):
        folders.append(Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip()))
    found = [folder for folder in folders if (folder / "initdb").exists()]
    assert found, "these tests need a PostgreSQL server's programs: apt-get install postgresql"
    return found[0]


@pytest.fixture(scope="session")
def postgres():
    """The address of a real server of our own, on the loopback interface, that asks for a password."""
    binaries, user = postgres_binaries(), "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as name, socket.socket() as probe:
        folder = Path(name)
        shutil.chown(folder, user or getpass.getuser())
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()

        def run(program, *arguments):
            subprocess.run([binaries / program, "-D", "data", *arguments], cwd=folder, user=user, check=True)

        run("initdb", "--username=searcher", "--auth=scram-sha-256", "--pwfile=password", "--no-sync", "-E", "UTF8")
        run("pg_ctl", "--wait", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F", "start")
        try:
            yield f"postgresql://searcher:{PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "--mode=immediate", "stop")
