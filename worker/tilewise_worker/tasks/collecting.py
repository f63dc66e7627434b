from tilewise_worker.tasks.run import Run


def collect(run: Run) -> None:
    raise NotImplementedError
