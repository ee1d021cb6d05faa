"""Rewards from a pushback-env endpoint, for TRL and veRL. It needs only the standard library.

Set PUSHBACK_URL, and PUSHBACK_TOKEN if the endpoint has one.
"""

from __future__ import annotations

import functools
import http.client
import json
import os
import random
import time
import urllib.error
import urllib.parse
import urllib.request
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

__all__ = ["Client", "PushbackError", "compute_score", "pushback_reward"]

_FORMAT_VERSION = 1
_LONGEST_WAIT_S = 60.0
_WRAPPER = '{"inputs":[%s]}'


class PushbackError(RuntimeError):
    """The endpoint refused a request, or could not be reached."""


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would hand the token to wherever a redirect points."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class Client:
    """Sends replies in batches, several at once, and tries again after a passing failure."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        concurrency: int = 8,
        retries: int = 5,
        timeout: float = 300.0,
    ) -> None:
        parts = urllib.parse.urlsplit(url or os.environ.get("PUSHBACK_URL", ""))
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
            raise PushbackError("set PUSHBACK_URL to the endpoint, such as http://127.0.0.1:8787")
        in_url = urllib.parse.parse_qs(parts.query.replace("+", "%2B")).get("token", [""])[0]
        token = (token or in_url or os.environ.get("PUSHBACK_TOKEN", "")).strip()
        if not (token.isascii() and token.isprintable()):
            raise PushbackError("a token is printable ASCII")
        # Cloudflare can refuse urllib's own User-Agent.
        self._headers = {"Content-Type": "application/json", "User-Agent": "pushback-env-python"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"
        self._host = parts.netloc
        self._root = f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"
        self._concurrency, self._retries, self._timeout = concurrency, retries, timeout

    @functools.cached_property
    def info(self) -> dict[str, Any]:
        """The endpoint's grader, corpus and limits."""
        info: dict[str, Any] = self._call("info")
        if info.get("format_version") != _FORMAT_VERSION:
            raise PushbackError(f"{self._host} is not a pushback-env endpoint that this client can read")
        return info

    def rewards(self, responses: Sequence[str], task_ids: Sequence[str]) -> list[float]:
        """A reward for each reply. One past the endpoint's limits gets 0, with a warning."""
        if len(responses) != len(task_ids):
            raise PushbackError(f"there are {len(responses)} responses and {len(task_ids)} task ids")
        items = [json.dumps({"response": text, "task_id": id_}) for text, id_ in zip(responses, task_ids)]
        batches = list(self._batches(items))
        graded: dict[int, float] = {}
        with ThreadPoolExecutor(self._concurrency) as pool:
            for rewards in pool.map(self._send, batches):
                graded.update(rewards)
        if missing := len(items) - len(graded):
            warnings.warn(
                f"{missing} of {len(items)} replies were too long to grade, and get 0", stacklevel=2
            )
        return [graded.get(at, 0.0) for at in range(len(items))]

    def _batches(self, items: Sequence[str]) -> Iterator[dict[int, str]]:
        """Leaves out an item that no request could hold."""
        room = self.info["limits"]["body_bytes"] - len(_WRAPPER)
        batch: dict[int, str] = {}
        used = 0
        for at, item in enumerate(items):
            if len(item) > room:
                continue
            if len(batch) == self.info["batch_size"] or used + len(item) > room:
                yield batch
                batch, used = {}, 0
            batch[at] = item
            used += len(item) + 1
        if batch:
            yield batch

    def _send(self, batch: Mapping[int, str]) -> dict[int, float]:
        grades = self._call("grade/batch", (_WRAPPER % ",".join(batch.values())).encode())["grades"]
        return {at: float(grade["reward"]) for at, grade in zip(batch, grades) if grade["reward"] is not None}

    def _call(self, route: str, body: bytes | None = None) -> Any:
        request = urllib.request.Request(f"{self._root}/{route}", body, self._headers)
        opener = urllib.request.build_opener(_NoRedirects)
        for tries in range(1, self._retries + 2):
            wait = 0.1 * 2**tries * random.uniform(0.5, 1)
            try:
                with opener.open(request, timeout=self._timeout) as response:
                    return json.load(response)
            except urllib.error.HTTPError as error:
                problem = _message(error)
                if error.code < 500 and error.code not in (408, 429):
                    break
                asked = error.headers.get("Retry-After", "")
                wait = float(asked) if asked.isdecimal() else wait
            except (OSError, http.client.HTTPException, ValueError) as error:
                problem = str(error)
            if tries <= self._retries:
                time.sleep(min(wait, _LONGEST_WAIT_S))
        raise PushbackError(f"{self._host}: {problem}")


def _message(error: urllib.error.HTTPError) -> str:
    try:
        with error:
            return str(json.load(error)["error"]["message"])
    except (OSError, http.client.HTTPException, ValueError, LookupError, TypeError):
        return f"HTTP {error.code}"


@functools.cache
def _client() -> Client:
    return Client()


def _text(completion: str | Sequence[Mapping[str, Any]]) -> str:
    """All that the policy said, less its reasoning and what tools answered."""
    if isinstance(completion, str):
        return completion
    contents = [message.get("content") or "" for message in completion if message.get("role") == "assistant"]
    return "\n\n".join(
        content
        if isinstance(content, str)
        else "".join(part["text"] for part in content if part.get("type") == "text")
        for content in contents
    )


def pushback_reward(
    prompts: Sequence[Any],
    completions: Sequence[str | Sequence[Mapping[str, Any]]],
    task_id: Sequence[str | None] | None = None,
    **columns: Any,
) -> list[float | None]:
    """TRL's reward function. A row with no task id, from another data set in the mix, gets None."""
    if task_id is None:
        raise PushbackError(
            "the data set has no task_id column: export it with `pushback tasks --format trl`"
        )
    ours = {at: id_ for at, id_ in enumerate(task_id) if id_ is not None}
    rewards = dict(zip(ours, _client().rewards([_text(completions[at]) for at in ours], list(ours.values()))))
    return [rewards.get(at) for at in range(len(completions))]


def compute_score(
    data_source: str, solution_str: str, ground_truth: str, extra_info: Any = None, **options: Any
) -> float:
    """veRL's reward function. The ground truth is the task's id."""
    return _client().rewards([solution_str], [ground_truth])[0]
