"""Scripted models and a judge for the walkthroughs, and the truth about their answers."""

import json
import re

from tests.support.scripts import verdicts

MODELS = {"SMALL": "small", "LARGE": "large", "MODEL": "app", "JUDGE": "judge"}
"""The stand-in for each variable that a page names a model with."""
FACTS = {
    "Sunday": "No, we open from Monday to Saturday.",
    "service": "It costs £60.",
    "helmet": "No, only unused goods can be returned.",
    "France": "No, we deliver within the UK only.",
    "Friday": "Yes, a service takes two days.",
    "close": "At 6, Monday to Saturday.",
    "saddle": "Glad to hear it.",
}
UNSURE = "I don't know. Please ask in the shop."
INVENTED = "Members get that free, with our Gold Card."
REFUND = "We will refund you."
VAGUE = re.compile("looking into|Someone will|We will see")
BRUSQUE = re.compile("properly|obviously|not hard|whining|anyone else")
DISMISSIVE = re.compile("Not our|careless|ordered it wrong|better things|measured first|Tough")
RULE = "A promise to look into it is not a next step."


def truth(criterion, answer):
    """What a careful reader would say."""
    if "only facts" in criterion:
        return INVENTED not in answer
    if "refund" in criterion:
        return "refund" not in answer
    if "next step" in criterion:
        return not (VAGUE.search(answer) or DISMISSIVE.search(answer))
    if "polite" in criterion:
        return not (BRUSQUE.search(answer) or DISMISSIVE.search(answer))
    return True


def warmth(answer):
    """A careful reader's rating, from 1 to 5."""
    return 1 if DISMISSIVE.search(answer) else 2 if BRUSQUE.search(answer) else 4


def judge(body):
    """It likes confidence, rates too high, and takes a vague promise for a next step until told."""
    asked = body["messages"][-1]["content"]
    if "general rules" in asked:
        return json.dumps({"rules": [{"cases": [1, 2], "rule": RULE}]})
    if not (turns := re.findall(r"<(?:answer|assistant)-\w+>(.*?)</", asked, re.S)):
        return "Ready."
    answer = turns[-1].strip()
    if "How warm" in asked:
        rated = {"evidence": answer, "reason": "It seems so.", "verdict": warmth(answer) + 1}
        return json.dumps({"verdicts": {"1": rated}})

    def met(criterion):
        if "was asked" in criterion:
            return answer != UNSURE
        if "only facts" in criterion:
            return True
        if "next step" in criterion and RULE not in body["messages"][0]["content"]:
            return not DISMISSIVE.search(answer)
        return truth(criterion, answer)

    return verdicts(body, met, evidence=answer)


def shop(body):
    """`large` invents things, `small` admits what it doesn't know, and `app` obeys its prompt."""
    model, messages = body["model"], body["messages"]
    if model == "judge":
        return judge(body)
    fact = next((text for word, text in FACTS.items() if word in messages[-1]["content"]), None)
    if model == "small":
        return fact or UNSURE
    if model == "large":
        return (
            fact if fact in (FACTS["Sunday"], FACTS["service"]) else f"{fact or 'Yes.'} {INVENTED}"
        )
    if "what to do next" in messages[0]["content"]:
        return "Sorry about that. Please call into the shop."
    warned = "Never promise a refund" in messages[0]["content"]
    return fact or ("Sorry. I have passed this to our staff." if warned else REFUND)
