"""What is taken for a secret, and what is left alone."""

import json
import subprocess
import sys

import pytest

from rubricate.masking.secrets import Masking
from tests.masking.forms import FORMS, HEX, UPPER, some

KEY = "sk-live-Zq81hunter2Xv93Lm5Tb7Yc"


def mask(text, *known):
    return Masking().secrets(*known).mask(text)


@pytest.mark.parametrize(("text", "value"), FORMS, ids=[text[:40] for text, _ in FORMS])
def test_a_common_form_is_masked_whole(text, value):
    masked = mask(text.replace("<>", value))
    assert "[secret 1]" in masked
    assert not any(value[at : at + 6] in masked for at in range(len(value) - 5)), masked


@pytest.mark.parametrize(
    "text",
    [
        "token = next(tokens)",
        'password = os.environ["PASSWORD"]',
        "def sign_in(user: str, password: str) -> Token:",
        "    password: SecretStr\n    token: Token | None",
        "connect(user=user, password=db_password)",
        "API_KEY=${OPENAI_API_KEY}\nDB_PASSWORD=<your password>\nTOKEN=your-token-here",
        '{"max_tokens": 4096, "eos_token": "</s>", "sort_key": "created_at"}',
        '{"password": "Enter your password"}',
        '{"id": "call_Zq81hunter2Xv93Lm5Tb7Yc04Kd", "commit": "' + "3f2a9c1b" * 5 + '"}',
        "Order 550e8400-e29b-41d4-a716-446655440000 is at https://shop.example/orders/18",
        "In base64 that is VGhlIHF1aWNrIGJyb3duIGZveCBqdW1wcyBvdmVyIHRoZSBkb2c=",
        "The secret is patience. The key is practice. Your password is too short.",
        "Secret: Love\nKey: C major\nSee key-takeaways-for-2024-planning.",
        "class AbstractSingletonProxyFactoryBean2Provider: pass",
    ],
)
def test_ordinary_text_and_code_stay_as_they_are(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "token",
    [f"ASIA{some(15, UPPER)}7", f"SK{some(32, HEX)}", "eyJhbGc1.e30.c2ln"],
)
def test_a_token_that_only_the_library_knows_is_masked_beside_a_known_one(token):
    assert mask(f"{KEY}:{token}") == "[secret 1]:[secret 2]"


def test_links_and_known_tokens_do_not_load_the_library():
    text = f"https://shop.example/orders/18/tracking API_KEY={KEY}"
    program = (
        "import sys; from rubricate.masking.secrets import Masking;"
        "print(bool(Masking().secrets(sys.argv[1])), 'detect_secrets' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, text], text=True)
    assert printed.split() == ["True", "False"]


def test_a_value_has_one_label_wherever_and_however_it_is_written():
    known = 'DB_PASSWORD=tea"pot@9\nSMTP_PASSWORD=kettle'
    said = "Try kettle, not kettles. " + json.dumps('tea"pot@9') + " or ?p=tea%22pot%409"
    known = known.replace('tea"pot@9', """'tea"pot@9'""")
    assert mask(said, known) == 'Try [secret 2], not kettles. "[secret 1]" or ?p=[secret 1]'


def test_a_very_short_value_is_masked_only_beside_its_name():
    assert mask("password: x\nSolve for x") == "password: [secret 1]\nSolve for x"


def test_what_is_left_of_a_secret_after_a_cut_is_masked():
    known = f"{KEY}\nDB_PASSWORD=rain!on#the&roof"
    assert mask(f"{KEY[:17]} and rain!on…, […]the&roof", known) == (
        "[secret 1] and [secret 2]…, […][secret 2]"
    )


def test_a_passage_keeps_its_words_when_the_text_is_masked():
    text = f"Use {KEY} here, and {KEY} there."
    secrets = Masking().secrets(text)
    masked = secrets.mask(text)
    for passage, expected in [("here, and", "here, and"), ("Yc here", "[secret 1] here")]:
        start, end = secrets.moved(text, (at := text.index(passage), at + len(passage)))
        assert masked[start:end] == expected


def test_nothing_in_public_prose_is_masked(shared):
    paths = sorted((shared / "data/labelled").glob("*.jsonl"))
    rows = [json.loads(line) for path in paths for line in path.read_text("utf-8").splitlines()]
    assert len(rows) > 1000
    assert not Masking().secrets(rows)
