"""The child's side: answers requests until its standard input ends, as it does with the parent.

The limits that a child sets on itself are the operating system's, and Windows has none of them.
"""

import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module

from catalog.runtime.children.channel import Channel


def end_after(seconds: float, *, of_processor_time: bool = False) -> None:
    """Ends this process unless it answers in time, as a parent that was killed cannot."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF if of_processor_time else signal.ITIMER_REAL, seconds)


def limit_memory(max_bytes: int) -> None:
    """Past the limit an allocation fails. A crash that follows writes no core file."""
    if sys.platform == "win32":
        return
    import resource

    for kind, limit in ((resource.RLIMIT_DATA, max_bytes), (resource.RLIMIT_CORE, 0)):
        # Some systems refuse.
        with suppress(ValueError, OSError):
            resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))


def _serve(module: str) -> None:
    # Ctrl-C reaches the whole process group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Whatever a library prints must not be taken for a message.
    outgoing = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # Modules are no garbage, so the collector need not scan them.
    gc.disable()
    parent, answer = Channel(sys.stdin.buffer, outgoing), import_module(module).answer
    gc.freeze()
    gc.enable()
    with suppress(EOFError):
        parent.send(b"")
        while True:
            parent.send(answer(parent.receive(), parent))
            # Zero stops a timer.
            end_after(0)
            end_after(0, of_processor_time=True)
    with suppress(OSError):
        outgoing.close()


if __name__ == "__main__":
    _serve(sys.argv[1])
