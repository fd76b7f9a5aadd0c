"""Known answers and verdicts for the scripted server."""

import json
import re

HAIKU = "Rain taps on the roof\nThe gutter hums to itself\nNight smells of wet stone"

SUITE = """\
name: small
tests:
  - id: haiku
    category: Poems
    difficulty: easy
    prompt: Write a haiku about rain.
    criteria:
      - Mentions rain
      - Mentions thunder
      - Is calm in mood
  - id: chat
    category: Talk
    turns:
      - prompt: Remember the word quince.
        criteria: [Agrees to remember]
      - prompt: Which word was it?
        criteria: [Recalls the word]
"""


def criteria_in(body):
    """The criteria that a request asks a judge about, by id. Empty for any other request."""
    message = body["messages"][-1]["content"]
    return dict(re.findall(r'<criterion id="(\d+)">(.*?)</criterion>', message, re.DOTALL))


def verdicts(body, met=lambda text: "thunder" not in text, evidence="", **marks):
    ruled = {
        number: {
            "evidence": evidence,
            "reason": f"Looked at: {text}",
            "verdict": "MET" if met(text) else "NOT MET",
        }
        for number, text in criteria_in(body).items()
    }
    return json.dumps({"verdicts": ruled, **marks})


def model_and_judge(body):
    """Answers with a haiku, and passes every criterion that is not about thunder."""
    return verdicts(body, evidence="the gutter hums") if criteria_in(body) else HAIKU
