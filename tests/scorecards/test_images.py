import json
import sys

from tests.arena.test_images import URL
from tests.scorecards.cards import chat, reply, write_lines

IMAGE = {"type": "image_url", "image_url": {"url": URL}}


def test_a_scorecards_judge_sees_the_images(cli, judge, tmp_path):
    server, name = judge(reply())
    row = chat([{"type": "text", "text": "What colour?"}, IMAGE], "Red")
    assert cli("score", write_lines(tmp_path / "rows.jsonl", row), "-j", name).code == 0
    assert IMAGE in server.requests[0]["messages"][-1]["content"]


def test_a_program_is_not_graded_on_a_prompt_whose_image_it_cannot_see(cli, home, tmp_path):
    home.mkdir(exist_ok=True)
    command = json.dumps([sys.executable, "-c", "print('Red')"])
    (home / "config.toml").write_text(f"[models.mine]\ncommand = {command}\n")
    (path := tmp_path / "s.yaml").write_text(f"tests:\n- prompt: Colour?\n  images: ['{URL}']\n")
    assert "can't see images" in cli("run", path, "-m", "mine").err
    assert cli("export").json["results"][0]["turns"][0]["status"] == "error"
