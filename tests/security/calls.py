"""For every operation of the API: who may call it, and a request that then succeeds."""

import json
import re
from dataclasses import dataclass, field
from uuid import uuid4

from tests.security.furnishing import TRIANGLE, Furnished
from tests.support.api import PASSWORD
from tilewise.api.app import bare_app
from tilewise.fields import MAX_ID

DOCUMENT = bare_app().openapi()
OPERATIONS = {
    operation["operationId"]: operation | {"method": method.upper(), "path": path}
    for path, methods in DOCUMENT["paths"].items()
    for method, operation in methods.items()
}
RANKS = ("anyone", "user", "analyst", "reviewer", "admin", "site admin")


def unique(_rows):
    return str(uuid4())


@dataclass(frozen=True)
class Call:
    """A function in a request stands for what it gives. Those of `Furnished` give the id of a row."""

    least: str
    body: object = None
    query: dict = field(default_factory=dict)
    path: dict = field(default_factory=dict)
    """By default `{scene_id}` is `Furnished.scene`, and so on."""
    kind: str = "change"
    status: int | None = None
    """If it is not a success."""

    def template(self, name):
        names = re.findall(r"{(\w+)}", OPERATIONS[name]["path"])
        usual = {key: getattr(Furnished, key.removesuffix("_id"), 0) for key in names}
        return {"path": usual | self.path, "query": self.query, "body": self.body}


def filled(template, give):
    if isinstance(template, dict):
        return {key: filled(value, give) for key, value in template.items()}
    if isinstance(template, list):
        return [filled(value, give) for value in template]
    return give(template) if callable(template) else template


def resolved(schema):
    name = schema.get("$ref", "").rpartition("/")[2]
    return DOCUMENT["components"]["schemas"][name] if name else schema


def fields_of(name):
    """The place in a request, and the schema, of each parameter and property that holds one value."""

    def within(place, schema):
        schema = resolved(schema)
        inner = [((*place, key), one) for key, one in schema.get("properties", {}).items()]
        inner += [(place, one) for one in schema.get("anyOf", [])]
        inner += [((*place, 0), schema["items"])] if "items" in schema else []
        return [leaf for pair in inner for leaf in within(*pair)] if inner else [(place, schema)]

    operation = OPERATIONS[name]
    body = operation.get("requestBody", {}).get("content", {}).get("application/json")
    roots = [((one["in"], one["name"]), one["schema"]) for one in operation.get("parameters", [])]
    return [
        leaf for root in roots + ([(("body",), body["schema"])] if body else []) for leaf in within(*root)
    ]


def field_name(place):
    return next(step for step in reversed(place) if isinstance(step, str))


def id_fields(name):
    bounds = {
        place: (one.get("minimum"), one.get("maximum")) for place, one in fields_of(name) if "maximum" in one
    }
    return {field_name(place) for place, own in bounds.items() if own == (1, MAX_ID)} - {"bands", "tile_size"}


def request_for(name, rows):
    return filled(CALLS[name].template(name), lambda give: give(rows))


def send(caller, name, request, **headers):
    operation = OPERATIONS[name]
    headers |= {"Content-Type": "application/json"}
    return caller.http.request(
        operation["method"],
        caller.url + operation["path"].format(**request["path"]),
        params=request["query"],
        content=None if request["body"] is None else json.dumps(request["body"]),
        headers=({"Authorization": f"Bearer {caller.token}"} if caller.token else {}) | headers,
    )


R = Furnished
_DATE = {"parts": [R.raster]}
_WINDOW = {"x": 0, "y": 0, "width": 16, "height": 16}

CALLS = {
    "health": Call("anyone"),
    "readiness": Call("anyone"),
    "get_setup": Call("anyone"),
    "set_up": Call("anyone", {"token": "spent", "name": "second", "password": PASSWORD}, status=403),
    "create_session": Call("anyone", {"name": unique, "password": PASSWORD}, status=401),
    "get_session": Call("anyone"),
    "end_session": Call("anyone"),
    #
    "create_token": Call("user", {"name": "script"}),
    "list_tokens": Call("user"),
    "revoke_token": Call("user", path={"token_id": R.spare_token}, status=404),
    "list_projects": Call("user"),
    #
    "get_project": Call("analyst"),
    "get_status": Call("analyst"),
    "list_rounds": Call("analyst"),
    "list_models": Call("analyst"),
    "list_jobs": Call("analyst"),
    "get_job": Call("analyst"),
    "list_scenes": Call("analyst"),
    "get_scene": Call("analyst"),
    "get_scene_map": Call("analyst"),
    "list_areas": Call("analyst"),
    "get_image": Call("analyst"),
    "get_crop": Call("analyst", query=_WINDOW),
    "list_tiles": Call("analyst", query={"scene_id": R.scene}),
    "get_tile": Call("analyst"),
    "list_similar_tiles": Call("analyst"),
    "warm_outliner": Call("analyst"),
    "outline_object": Call("analyst", {"point": [-1, -1]}, kind="objects"),
    "lease_tiles": Call("analyst", {}),
    "renew_lease": Call("analyst"),
    "release_leases": Call("analyst"),
    "submit_label": Call("analyst", {"id": unique, "tile_id": R.tile, "based_on": 1, "answer": "changed"}),
    #
    "list_labels": Call("reviewer", query={"tile_id": R.tile}),
    "list_gallery": Call("reviewer", query={"scene_id": R.scene, "round_id": R.round}),
    "export_geojson": Call("reviewer"),
    "export_labels": Call("reviewer", {"format": "csv"}),
    "export_model": Call("reviewer"),
    "download_job_file": Call("reviewer"),
    "predict_scenes": Call("reviewer", {"model_id": R.model, "scene_ids": [R.scene, R.scene]}),
    "get_predictions": Call("reviewer"),
    "request_predictions": Call("reviewer"),
    "get_report": Call("reviewer"),
    "request_report": Call("reviewer"),
    "lease_reviews": Call("reviewer", {}),
    "release_reviews": Call("reviewer"),
    "submit_review": Call(
        "reviewer", {"id": unique, "tile_id": R.tile, "based_on": 1, "verdict": "accepted"}
    ),
    "list_reviews": Call("reviewer", query={"tile_id": R.tile}),
    "get_quality": Call("reviewer"),
    #
    "change_project": Call("admin", {"guide": unique}),
    "delete_project": Call("admin", path={"project_id": R.empty_project}),
    "set_budget": Call("admin", {"total": 99, "batch": 4}),
    "set_schedule": Call("admin", {"cron": "0 2 * * *"}),
    "clear_schedule": Call("admin"),
    "list_throughput": Call("admin"),
    "list_project_audit": Call("admin"),
    "list_members": Call("admin"),
    "set_member": Call("admin", {"name": "admin"}),
    "remove_member": Call("admin"),
    "upload": Call("admin", {}, {"name": "a.json"}),
    "list_uploads": Call("admin"),
    "estimate_scenes": Call("admin", {"scenes": [[R.raster, _DATE]]}),
    "plan_scenes": Call("admin", {"files": [{"upload": R.raster, "path": "a.tif"}]}),
    "add_scene": Call("admin", {"uploads": [R.raster, _DATE]}),
    "move_scene": Call("admin", {"role": "pool"}),
    "list_import_folders": Call("admin"),
    "import_folder": Call("admin", {"path": unique}),
    "forget_import_folder": Call("admin", path={"folder_id": R.import_folder}),
    "add_area": Call(
        "admin",
        {"name": unique, "kind": "exclusion", "outline": TRIANGLE, "scene_id": R.scene},
        kind="objects",
    ),
    "import_areas": Call("admin", {"uploads": [R.polygons], "kind": "exclusion"}),
    "remove_area": Call("admin"),
    "hold_out": Call("admin", {"share": 0.05}, kind="objects"),
    "queue_sample": Call("admin", {"tiles": 0}),
    "import_labels": Call("admin", {"uploads": [R.polygons], "dry_run": True}),
    "suggest_labels": Call("admin", {}),
    "queue_outlining": Call("admin", {}, kind="objects"),
    "stop_outlining": Call("admin"),
    "close_round": Call("admin"),
    "start_run": Call("admin"),
    "get_run": Call("admin", query={"since": "2020-01-01T00:00:00Z"}),
    "train_now": Call("admin"),
    "import_model": Call("admin", {"upload": R.model_file}),
    "roll_back": Call("admin", {"model_id": R.model}),
    "release_rollback": Call("admin"),
    "retry_job": Call("admin", path={"job_id": R.cancelled_job}),
    "cancel_job": Call("admin", path={"job_id": R.waiting_job}),
    #
    "get_metrics": Call("site admin"),
    "create_project": Call("site admin", {"name": unique, "kind": "change"}),
    "create_user": Call("site admin", {"name": unique, "password": PASSWORD}),
    "list_audit": Call("site admin"),
    "list_users": Call("site admin"),
    "change_user": Call("site admin", {"is_admin": False}),
    "set_password": Call("site admin", {"password": PASSWORD}),
}
