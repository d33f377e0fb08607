"""Serving the app, to this machine alone."""

import logging
import socket
import sys
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from werkzeug.serving import make_server

from report.runs.errors import ReadoutError
from report.sources import find, require
from viewer.app import create_app
from viewer.catalogue import Catalogue

HOST = "127.0.0.1"


def serve(given: Sequence[Path], port: int, browser: bool) -> None:
    require([path for path in given if not path.is_dir()])  # an empty folder may fill while the viewer is open
    catalogue = Catalogue(given)
    if len(find(given)) == 1 and (problems := catalogue.refresh().shelf.problems):
        raise ReadoutError(problems[0])  # among several, a broken source is only flagged
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    server = make_server(HOST, port if _free(port) else 0, create_app(catalogue).server, threaded=True)
    address = f"http://{HOST}:{server.port}/"
    print(f"The viewer is at {address} (Ctrl-C stops it)", flush=True)
    threading.Thread(target=_read, args=(catalogue,), daemon=True).start()  # while the browser loads its scripts
    if browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    server.serve_forever()


def _read(catalogue: Catalogue) -> None:
    for problem in catalogue.refresh().shelf.problems:
        print(f"warning: {problem}", file=sys.stderr)


def _free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True
