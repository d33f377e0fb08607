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
from report.sources import require
from viewer.app import create_app
from viewer.catalogue import Catalogue

HOST = "127.0.0.1"


def serve(given: Sequence[Path], port: int, browser: bool) -> None:
    require([path for path in given if not path.is_dir()])  # an empty folder may fill while the viewer is open
    catalogue = Catalogue(given)
    shelf = catalogue.refresh().shelf
    if shelf.problems and not shelf.entries:
        raise ReadoutError(shelf.problems[0])
    for problem in shelf.problems:
        print(f"warning: {problem}", file=sys.stderr)
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    server = make_server(HOST, port if _free(port) else 0, create_app(catalogue).server, threaded=True)
    address = f"http://{HOST}:{server.port}/"
    print(f"The viewer is at {address} (Ctrl-C stops it)", flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    server.serve_forever()


def _free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True
