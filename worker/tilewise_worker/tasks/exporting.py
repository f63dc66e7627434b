"""The export job: a project's labels at one moment, as one file to download."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tilewise.exports import formats, snapshot
from tilewise.exports.packing import pack
from tilewise.exports.schemas import ExportIn
from tilewise.exports.stems import safe_stem
from tilewise.exports.terms import SUFFIXES
from tilewise_worker.tasks.run import Run


def export(run: Run) -> None:
    request = ExportIn.model_validate(run.attempt.arguments)
    with run.making_file() as destination, TemporaryDirectory(dir=destination.parent) as scratch:
        with run.reading() as (db, project):
            progress = run.stage("writing")
            labels = snapshot.take(
                db, run.service.files, project=project, classes=request.classes, progress=progress
            )
            made, summary = formats.write(labels, request, Path(scratch))
        if made.is_dir():
            (made / "README.txt").write_text(f"The labels of {project.name}.\n{summary}\n", encoding="utf-8")
            pack(made, destination, progress=run.stage("packing"))
        else:
            made.replace(destination)

    ending = SUFFIXES.get(request.format, f"-{request.format}.zip")
    run.offer_file(f"{safe_stem(project.name)}-{request.layer or 'labels'}{ending}", summary=summary)
