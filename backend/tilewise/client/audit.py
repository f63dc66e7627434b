from collections.abc import Iterator

from tilewise.audit.schemas import AuditEntryOut, AuditFilter
from tilewise.client.connection import Resource


class Audit(Resource):
    def all(self, wanted: AuditFilter | None = None) -> Iterator[AuditEntryOut]:
        """Newest first."""
        return self._api.every(AuditEntryOut, "/audit", **wanted.model_dump(mode="json") if wanted else {})
