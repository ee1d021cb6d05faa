"""Plays an episode with OpenEnv's own client, and holds the HTTP answers to OpenEnv's own models."""

import json
import sys

import requests

# OpenEnv does without its web interface, which takes most of its time to import.
sys.modules["gradio"] = None  # type: ignore[assignment]

from openenv.core import GenericEnvClient  # noqa: E402
from openenv.core.env_server import types  # noqa: E402

job = json.load(sys.stdin)
url = job["url"]

with GenericEnvClient(base_url=url).sync() as env:
    try:
        env.step({"response": "Too early."})
    except RuntimeError as error:
        early = str(error)
    results = [env.reset(**job["reset"])]
    while not results[-1].done:
        results.append(env.step({"response": job["reply"]}))
    state = env.state()

types.State.model_validate(state)
types.HealthResponse.model_validate(requests.get(f"{url}/health").json())
types.SchemaResponse.model_validate(requests.get(f"{url}/schema").json())
types.EnvironmentMetadata.model_validate(requests.get(f"{url}/metadata").json())
types.State.model_validate(requests.get(f"{url}/state").json())
first = types.ResetResponse.model_validate(requests.post(f"{url}/reset", json=job["reset"]).json())
action = {"response": job["reply"], "state": first.observation["state"]}
types.StepResponse.model_validate(requests.post(f"{url}/step", json={"action": action}).json())

steps = [{**result.observation, "reward": result.reward, "done": result.done} for result in results]
json.dump({"early": early, "steps": steps, "state": state}, sys.stdout)
