"""HTML and SVG as a tree, so that text is always escaped."""

from xml.etree.ElementTree import Element


def tag(name: str, /, *content: Element | str, **attributes: object) -> Element:
    """Holds text or elements. In an attribute's name, `_` stands for `-`, or for nothing at the end."""
    element = Element(
        name, {key.rstrip("_").replace("_", "-"): str(value) for key, value in attributes.items()}
    )
    element.text = "".join(part for part in content if isinstance(part, str))
    element.extend([part for part in content if not isinstance(part, str)])
    return element
