"""Calls the Python client by keyword, as TRL and veRL do, and prints each result or error."""

import json
import sys
from typing import Any

import pushback_client


def call(name: str, arguments: dict[str, Any]) -> Any:
    try:
        return getattr(pushback_client, name)(**arguments)
    except pushback_client.PushbackError as error:
        return {"error": str(error)}


json.dump([call(name, arguments) for name, arguments in json.load(sys.stdin)], sys.stdout)
