"""Rewards from a pushback-env endpoint, for TRL and veRL. It needs only the standard library.

Set PUSHBACK_URL, and PUSHBACK_TOKEN if the endpoint has one. PUSHBACK_REASONING_OPEN, true or false,
says whether the policy begins each reply inside its reasoning, where no prompt shows that.
"""

from __future__ import annotations

import functools
import http.client
import itertools
import json
import os
import random
import time
import urllib.error
import urllib.parse
import urllib.request
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

__all__ = ["Client", "PushbackError", "compute_score", "pushback_reward", "reward_for"]

_FORMAT_VERSION = 1
_LONGEST_WAIT_S = 60.0
_PROMPT_END_CHARS = 256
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

    def rewards(
        self, responses: Sequence[str], task_ids: Sequence[str], *, reasoning_open: bool | None = None
    ) -> list[float | None]:
        """A reward for each reply to a task."""
        if len(responses) != len(task_ids):
            raise PushbackError(f"there are {len(responses)} responses and {len(task_ids)} task ids")
        is_open = _reasoning_open(reasoning_open)
        pairs = zip(responses, task_ids)
        return self.grade(
            [{"response": text, "task_id": id_, "reasoning_open": is_open} for text, id_ in pairs]
        )

    def grades(
        self, samples: Sequence[Mapping[str, Any]], *, facts: str | Sequence[str] | None = None
    ) -> list[dict[str, Any]]:
        """The whole grade of each of `POST /grade`'s inputs. `facts` join those of each that names no task."""
        batches = list(self._batches([_with_facts(sample, facts) for sample in samples]))
        with ThreadPoolExecutor(self._concurrency) as pool:
            return [grade for some in pool.map(self._send, batches) for grade in some]

    def grade(
        self, samples: Sequence[Mapping[str, Any]], *, facts: str | Sequence[str] | None = None
    ) -> list[float | None]:
        """Only the rewards. With a warning, a reply past the limits gets 0, and one that a judge failed on None."""
        grades = self.grades(samples, facts=facts)
        if oversized := sum(grade["status"] == "oversized" for grade in grades):
            warnings.warn(
                f"{oversized} of {len(grades)} replies were too long to grade, and get 0", stacklevel=2
            )
        if failures := [grade["reason"] for grade in grades if grade["reward"] is None]:
            warnings.warn(
                f"{len(failures)} of {len(grades)} replies have no reward: {failures[0]}", stacklevel=2
            )
        return [None if grade["reward"] is None else float(grade["reward"]) for grade in grades]

    def _batches(self, samples: Sequence[Mapping[str, Any]]) -> Iterator[list[str]]:
        batch: list[str] = []
        used = len(_WRAPPER)
        for sample in samples:
            limits = self.info["limits"]
            # One character past the limit earns the grade that any number would, and fits in a body.
            item = json.dumps({**sample, "response": sample["response"][: limits["text_chars"] + 1]})
            if batch and (len(batch) == self.info["batch_size"] or used + len(item) > limits["body_bytes"]):
                yield batch
                batch, used = [], len(_WRAPPER)
            batch.append(item)
            used += len(item) + 1
        if batch:
            yield batch

    def _send(self, batch: Sequence[str]) -> list[dict[str, Any]]:
        return list(self._call("grade/batch", (_WRAPPER % ",".join(batch)).encode())["grades"])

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


def _with_facts(sample: Mapping[str, Any], facts: str | Sequence[str] | None) -> Mapping[str, Any]:
    if not facts or "task_id" in sample:
        return sample
    lists = [[given] if isinstance(given, str) else given for given in (sample.get("facts") or [], facts)]
    return {**sample, "facts": [*lists[0], *lists[1]]}


def _message(error: urllib.error.HTTPError) -> str:
    try:
        with error:
            return str(json.load(error)["error"]["message"])
    except (OSError, http.client.HTTPException, ValueError, LookupError, TypeError):
        return f"HTTP {error.code}"


@functools.cache
def _client() -> Client:
    return Client()


def _reasoning_open(given: bool | str | None = None) -> bool | None:
    setting = str(os.environ.get("PUSHBACK_REASONING_OPEN", "") if given is None else given).strip().lower()
    if setting not in ("", "true", "false"):
        raise PushbackError("reasoning_open, or PUSHBACK_REASONING_OPEN, must be true or false")
    return setting == "true" if setting else None


def _text(content: str | Sequence[Mapping[str, Any]] | None) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    return "".join(part["text"] for part in content if part.get("type") == "text")


def _sample(prompt: Any, completion: str | Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """All that the policy said and called, less what tools answered."""
    messages = [{"role": "assistant", "content": completion}] if isinstance(completion, str) else completion
    own: list[Mapping[str, Any]] = [message for message in messages if message.get("role") == "assistant"]
    # Where TRL has set the reasoning apart, what is left does not begin inside it.
    parsed = any(
        message.get(key) for message in own for key in ("reasoning_content", "reasoning", "thinking")
    )
    return {
        "response": "\n\n".join(_text(message.get("content")) for message in own),
        "tool_calls": [call for message in own for call in message.get("tool_calls") or []],
        "reasoning_open": False if parsed else _reasoning_open(),
        "templated_prompt": prompt[-_PROMPT_END_CHARS:] if isinstance(prompt, str) else None,
    }


def _trl_rewards(
    samples: Sequence[Mapping[str, Any]], task_id: Sequence[str | None] | None
) -> list[float | None]:
    if task_id is None:
        raise PushbackError(
            "the data set has no task_id column: export it with `pushback tasks --format trl`"
        )
    ours = {at: {**samples[at], "task_id": id_} for at, id_ in enumerate(task_id) if id_ is not None}
    rewards = dict(zip(ours, _client().grade(list(ours.values()))))
    return [rewards.get(at) for at in range(len(samples))]


def pushback_reward(
    prompts: Sequence[Any],
    completions: Sequence[str | Sequence[Mapping[str, Any]]],
    task_id: Sequence[str | None] | None = None,
    **columns: Any,
) -> list[float | None]:
    """TRL's reward function. A row with no task id, from another data set in the mix, gets None."""
    pairs = itertools.zip_longest(prompts, completions)
    return _trl_rewards([_sample(prompt, completion) for prompt, completion in pairs], task_id)


def reward_for(tokenizer: Any, **chat_template_kwargs: Any) -> Callable[..., list[float | None]]:
    """`pushback_reward` for any model: it sees the templated prompt, and the special tokens that TRL strips."""

    def sample(prompt: Any, completion: Any, ids: Sequence[int]) -> dict[str, Any]:
        as_parsed = _sample(prompt, completion)
        if as_parsed["tool_calls"]:  # The ids then hold the tools' answers too.
            return as_parsed
        if not isinstance(prompt, str):
            prompt = tokenizer.apply_chat_template(
                prompt, tokenize=False, add_generation_prompt=True, **chat_template_kwargs
            )
        kept = ids[:-1] if ids and ids[-1] == tokenizer.eos_token_id else ids
        response = tokenizer.decode(kept, skip_special_tokens=False)
        return {"response": response, "templated_prompt": prompt[-_PROMPT_END_CHARS:]}

    def pushback_reward(
        prompts: Sequence[Any],
        completions: Sequence[Any],
        completion_ids: Sequence[Sequence[int]],
        task_id: Sequence[str | None] | None = None,
        **columns: Any,
    ) -> list[float | None]:
        return _trl_rewards(list(map(sample, prompts, completions, completion_ids)), task_id)

    return pushback_reward


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: Any = None,
    reasoning_open: bool | None = None,
    **options: Any,
) -> float:
    """veRL's reward function. The ground truth is the task's id."""
    [reward] = _client().rewards([solution_str], [ground_truth], reasoning_open=reasoning_open)
    if reward is None:
        raise PushbackError("the endpoint's judge gave no verdict, and veRL takes only a number")
    return reward
