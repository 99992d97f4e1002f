"""The OpenAPI document, from the registry."""

from functools import cache
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from archproof import __version__
from archproof.api.responses import JSON
from archproof.api.statuses import STATUSES, UNPROCESSABLE
from archproof.operations.registry import Operation, operations
from archproof.operations.wire.base import Failure, Schemas


@cache
def document() -> dict[str, Any]:
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [(Failure, "serialization")]
    for operation in operations().values():
        models += [(operation.request, "validation"), (operation.response, "serialization")]
    references, schemas = models_json_schema(
        list(dict.fromkeys(models)),
        ref_template="#/components/schemas/{model}",
        schema_generator=Schemas,
    )

    def content(model: type[BaseModel], mode: JsonSchemaMode) -> dict[str, Any]:
        return {"content": {JSON: {"schema": references[model, mode]}}}

    def answered(operation: Operation) -> dict[str, Any]:
        failure = {"$ref": "#/components/responses/Failure"}
        answer = {"description": "The answer.", **content(operation.response, "serialization")}
        failures = {str(status): failure for status in sorted({*STATUSES.values(), UNPROCESSABLE})}
        return {"description": operation.description, "responses": {"200": answer, **failures}}

    paths: dict[str, dict[str, Any]] = {}
    for name, operation in operations().items():
        body = content(operation.request, "validation")
        paths[f"/v1/{name}"] = {
            "post": {"operationId": name, "requestBody": body, **answered(operation)}
        }
    manifest = answered(operations()["manifest"])
    paths["/v1/manifest"]["get"] = {"operationId": "get_manifest", **manifest}
    failure = {"description": "A failure.", **content(Failure, "serialization")}
    return {
        "openapi": "3.1.0",
        "info": {"title": "archproof", "version": __version__},
        "security": [{"token": []}, {}],  # a server on loopback may have no tokens
        "paths": paths,
        "components": {
            "schemas": schemas["$defs"],
            "responses": {"Failure": failure},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
