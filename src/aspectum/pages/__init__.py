"""Self-contained HTML pages. Every value is escaped, and a page may load nothing from outside."""

from typing import Any

import jinja2

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("aspectum", "pages"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(**values)
