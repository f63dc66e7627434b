"""A project's learner, and the checkpoints of its models."""

from tilewise.models.tables import Model
from tilewise.projects.tables import Project
from tilewise.service import Service
from tilewise_worker.learning.interface import Checkpoint, Learner
from tilewise_worker.learning.learners import make_learner


def learner_for(service: Service, project: Project, model: Model | None = None) -> Learner:
    """For the network of the given model, which may not be the one that the project now trains."""
    return make_learner(
        project.kind,
        classes=len(project.classes),
        network=model.network if model else project.network,
        weights_folder=service.settings.weights,
        device=service.settings.device,
    )


def checkpoint_of(service: Service, model: Model) -> Checkpoint:
    model.require_weights()
    return Checkpoint(service.files.path(model.weights_key).read_bytes(), model.description)
