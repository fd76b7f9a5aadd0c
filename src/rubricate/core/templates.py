"""Prompts and reports are template files, which a user can read and replace."""

from functools import cache
from pathlib import Path

from jinja2 import FileSystemLoader, StrictUndefined, Template, TemplateError, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment

from rubricate.core.errors import UserError
from rubricate.core.files import decode
from rubricate.core.text import counted, fenced, one_line

FOLDER = Path(__file__).parent.parent / "templates"


@cache
def template(name: str, replacement: Path | None = None) -> Template:
    path = replacement or FOLDER / f"{name}.jinja"
    environment = SandboxedEnvironment(
        loader=FileSystemLoader(FOLDER),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        autoescape=path.suffixes[-2:] == [".html", ".jinja"],
    )
    environment.filters.update(counted=counted, fenced=fenced, one_line=one_line)
    try:
        return environment.from_string(decode(path.read_bytes(), str(path)))
    except OSError as error:
        raise UserError(f"Can't read the template {path}: {error.strerror}.") from error
    except TemplateSyntaxError as error:
        raise UserError(f"{path}:{error.lineno}: {error.message}") from error


def render(name: str, replacement: Path | None = None, /, **values: object) -> str:
    try:
        return template(name, replacement).render(values).strip()
    except (TemplateError, TypeError, ValueError, ArithmeticError) as error:
        if replacement is None:
            raise
        raise UserError(f"{replacement}: {error}") from error
