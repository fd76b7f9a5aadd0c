import json
from pathlib import Path

from rubricate.formats.suite.schema import json_schema

PUBLISHED = Path(__file__).parents[2] / "docs" / "suite.schema.json"


def test_the_published_schema_is_current():
    """To write it again, save `json.dumps(json_schema(), indent=2)` as that file."""
    assert json.loads(PUBLISHED.read_text(encoding="utf-8")) == json_schema()
