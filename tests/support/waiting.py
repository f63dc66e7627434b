import time


def eventually(probe, *, seconds=120, explain=lambda: ""):
    """The first true value that `probe` gives. The limit only keeps a broken run from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, f"It never happened.\n{explain()}"
        time.sleep(0.05)
    return value
