"""The parts of a promptfoo config that are carried over. Any other key is kept, to be listed."""

from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from rubricate.suite.schema import Spec


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Several = Annotated[list[Any], BeforeValidator(_listed)]


class Part(Spec):
    model_config = ConfigDict(extra="allow")

    def unread(self) -> list[str]:
        return [key for key, value in (self.model_extra or {}).items() if value]


class Assertion(Part):
    type: str = ""
    value: Any = None
    weight: float = Field(default=1.0, ge=-1e6, le=1e6)
    members: list["Assertion"] = Field(default=[], alias="assert")
    reference: str | None = Field(default=None, alias="$ref")


class Options(Part):
    prefix: str = ""
    suffix: str = ""
    keeps_lists: bool = Field(default=False, alias="disableVarExpansion")
    skips_defaults: bool = Field(default=False, alias="disableDefaultAsserts")


class Metadata(Part):
    category: str | None = None
    difficulty: str | None = None


class Case(Part):
    description: str | None = None
    vars: Several = Field(default=[])
    """Mappings, and the files that hold more."""
    assertions: list[Assertion] = Field(default=[], alias="assert")
    options: Options = Field(default_factory=Options)
    metadata: Metadata = Field(default_factory=Metadata)


class Config(Part):
    description: str | None = None
    prompts: Any = "{{prompt}}"
    providers: Several = Field(default=[])
    targets: Several = Field(default=[])
    tests: Several = Field(default=[])
    default: Any = Field(default=None, alias="defaultTest")
    templates: dict[str, Assertion] = Field(default={}, alias="assertionTemplates")


def provider_name(provider: Any) -> str:
    """Its label or id. Never its settings or a URL's query, where keys are kept."""
    match provider:
        case {"label": str(name)} if name:
            return name
        case str(name) | {"id": str(name)}:
            return name.partition("?")[0]
        case dict() if len(provider) == 1:
            return provider_name(*provider)
    return "unnamed"
