"""A typed client for the API. Requests and answers are the service's own schemas."""

from tilewise.client.project import ProjectClient
from tilewise.client.server import Client

__all__ = ["Client", "ProjectClient"]
