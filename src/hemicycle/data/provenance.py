"""The record of where data came from and what was done to them."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any


def extended(
    provenance: Mapping[str, Any],
    step: str | None = None,
    *,
    inputs: Iterable[Mapping[str, Any]] = (),
    notes: Iterable[str] = (),
    **settings: Any,
) -> dict[str, Any]:
    """A copy of the record, in plain JSON types, with a step, its inputs and its notes added."""
    steps = [{"step": step, **settings}] if step else []
    record = {
        **provenance,
        "inputs": [*provenance.get("inputs", ()), *inputs],
        "steps": [*provenance.get("steps", ()), *steps],
        "notes": list(dict.fromkeys([*provenance.get("notes", ()), *notes])),
    }
    return json.loads(json.dumps(record, default=str))


def file_record(role: str, name: str, content: bytes) -> dict[str, str]:
    """An entry of `inputs`: what the file served as, its name with no folders, and its checksum."""
    return {"role": role, "name": name, "sha256": hashlib.sha256(content).hexdigest()}
