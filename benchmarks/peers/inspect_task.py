"""The same job in Inspect AI: a streamed answer and one model-graded score a test."""

import sys

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import GenerateConfig, get_model
from inspect_ai.scorer import model_graded_qa

URL, TESTS, CONCURRENCY = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
CONFIG = GenerateConfig(max_connections=CONCURRENCY, max_retries=1)

model, judge = (
    get_model(
        f"openai-api/scripted/{name}", base_url=URL, api_key="none", config=CONFIG, stream=True
    )
    for name in ("m", "j")
)
samples = [Sample(f"Task {n}: say something.", target="Makes its points.") for n in range(TESTS)]
task = inspect_ai.Task(samples, scorer=model_graded_qa(model=judge))
(log,) = inspect_ai.eval(task, model=model, log_dir="logs", display="none")
assert log.results, log.error
assert log.results.completed_samples == TESTS
