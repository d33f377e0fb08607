"""Runs the project from a clone, on a machine that has only Python. What a command needs goes into .venv.

python start.py viewer [RUN...]     the viewer; torch is not downloaded
python start.py report ...          bundles and leaderboards; nor here
python start.py train ...           training
python start.py test [PYTEST...]    the tests; installs a browser and PostgreSQL if there are none
python start.py lint                ruff, mypy and the import rules
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
EXTRAS = {"viewer": "", "report": "", "train": "[train]", "test": "[train,dev]", "lint": "[train,dev]"}
HAS_BROWSER = "from choreographer.browsers import Chromium; exit(not Chromium.find_browser(skip_local=False))"


def install(extras: str) -> None:
    """Once for each set of extras, and again when the requirements change."""
    lock, stamp = ROOT / "requirements.lock", ENVIRONMENT / f"installed{extras}"
    wanted = hashlib.sha256(lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.is_file() and stamp.read_text() == wanted:
        return
    print(f"Installing latent-readout{extras} into {ENVIRONMENT.name}. This happens once.", flush=True)
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    run(PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--constraint", lock, "--editable", f".{extras}")
    stamp.write_text(wanted)


def install_programs() -> None:
    """From the system's package manager where there is one that is known."""
    missing = []
    if subprocess.run([PROGRAMS / "python", "-c", HAS_BROWSER], check=False).returncode:
        missing.append("chromium")
    if not (shutil.which("initdb") or any(Path("/usr/lib/postgresql").glob("*/bin/initdb"))):
        missing.append("postgresql")
    if missing and shutil.which("apt-get"):
        apt = ["sudo"] * (os.geteuid() != 0) + ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        run(*apt, "update")
        run(*apt, "install", "--yes", *missing)
        return
    if "chromium" in missing:
        run(PROGRAMS / "kaleido_get_chrome")
    if "postgresql" in missing and shutil.which("brew"):
        run("brew", "install", "postgresql")


def run(*command: str | Path, folder: Path = ROOT) -> None:
    process = subprocess.Popen(command, cwd=folder)
    while process.returncode is None:
        try:
            process.wait()
        except KeyboardInterrupt:  # the command got it too, and ends in its own way
            continue
    if process.returncode:
        sys.exit(process.returncode)


def main(command: str = "", *arguments: str) -> None:
    if command not in EXTRAS:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("latent-readout needs Python 3.11 or later")
    install(EXTRAS[command])
    if command == "test":
        install_programs()
        workers = "--numprocesses=2", "--dist=loadfile", "--no-loadscope-reorder"  # else the longest test starts last
        run(PROGRAMS / "python", "-m", "pytest", *workers, *arguments)
    elif command == "lint":
        for tool, *options in (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]):
            run(PROGRAMS / tool, *options)
    else:
        run(PROGRAMS / f"readout-{command}", *arguments, folder=Path.cwd())


if __name__ == "__main__":
    main(*sys.argv[1:])
