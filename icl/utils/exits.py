"""How the command and the scripts exit early."""

import os
import signal
import sys
from typing import NoReturn

INTERNAL_ERROR_STATUS = 70  # EX_SOFTWARE in sysexits.h
INTERNAL_ERROR_MESSAGE = "Internal error: this is a fault in icl. Please report it with the traceback above."


def prepare_for_early_exit() -> None:
    """Treat termination signals as Ctrl-C, so that temporary files are removed and finished results are saved."""
    for number in list_termination_signals():
        if signal.getsignal(number) == signal.SIG_DFL:  # nohup ignores SIGHUP, and that must stay
            signal.signal(number, signal.default_int_handler)
    # joblib's resource tracker cleans up after `exit_immediately`, and its warnings would follow the last message.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")


def list_termination_signals() -> list[signal.Signals]:
    return [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def exit_immediately(message: str, status: int) -> NoReturn:
    print(message, file=sys.stderr, flush=True)
    sys.stdout.flush()
    os._exit(status)  # a normal exit would wait for the running trainings; workers exit with this process
