"""Detect quickly that a download cannot work. Offline, tensorflow-datasets would retry for minutes."""

import threading
from urllib.error import HTTPError
from urllib.request import Request, urlopen


def is_reachable(url: str, timeout: float = 8) -> bool:
    answered = threading.Event()

    def send_request() -> None:
        try:
            urlopen(Request(url, method="HEAD")).close()
        except HTTPError:
            pass  # the host answered, and the download itself can say what is wrong
        except OSError:
            return
        answered.set()

    # A socket timeout covers neither the name lookup nor a host with many addresses.
    thread = threading.Thread(target=send_request, daemon=True)
    thread.start()
    thread.join(timeout)
    return answered.is_set()
