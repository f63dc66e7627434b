from tilewise_worker.tasks.run import Run


def export(run: Run) -> None:
    raise NotImplementedError
