"""A file and a port that nothing may touch."""

import ctypes
import os
import socket
import threading
from contextlib import suppress

_IN_ALL_EVENTS = 0xFFF


class Bait:
    """The kernel reports each use of the folder's files, and the listener counts its callers."""

    def __init__(self, folder):
        self.folder, self._calls = folder, 0
        libc = ctypes.CDLL(None)
        self._events = libc.inotify_init1(os.O_NONBLOCK)
        assert libc.inotify_add_watch(self._events, bytes(folder), _IN_ALL_EVENTS) >= 0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._hang_up_on_callers, daemon=True).start()

    def taken(self):
        """Since it was last asked."""
        found = {"listener"} if self._calls else set()
        self._calls = 0
        with suppress(BlockingIOError):
            while os.read(self._events, 2**16):
                found.add("file")
        return found

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        os.close(self._events)

    def _hang_up_on_callers(self):
        with suppress(OSError):
            while True:
                with self._listener.accept()[0]:
                    self._calls += 1
