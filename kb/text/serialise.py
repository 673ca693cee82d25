"""Results as JSON, the same for the command line and the MCP server."""

import dataclasses
import datetime
import json
from typing import Any


def to_data(value: Any) -> Any:
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, datetime.date):
        return value.isoformat()
    if dataclasses.is_dataclass(value):
        return {
            field.name: to_data(getattr(value, field.name)) for field in dataclasses.fields(value)
        }
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: to_data(item) for key, item in value.items()}
    return [to_data(item) for item in value]


def to_json(value: object) -> str:
    return json.dumps(to_data(value), indent=2, ensure_ascii=False)
