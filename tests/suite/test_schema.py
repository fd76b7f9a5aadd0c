import json
from pathlib import Path

from rubricate.formats.suite.schema import json_schema

PUBLISHED = Path(__file__).parents[2] / "docs" / "suite.schema.json"


def test_the_published_schema_is_current():
    """docs/suites.md has the command that writes it again."""
    assert json.loads(PUBLISHED.read_text(encoding="utf-8")) == json_schema()
