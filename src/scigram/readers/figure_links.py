"""Resolve the images that an element of an HTML or CNXML tree contains or links to."""

from collections.abc import Callable, Iterator
from functools import cached_property

from lxml.etree import _Element

from scigram.readers.blocks import Block, Figure
from scigram.readers.roles import Role, classify_element, get_tag

IMAGE_ANCHOR = "data-image-anchor"  # marks an empty element that has the id of the image before it


class FigureResolver:
    """`collect_blocks` returns the blocks inside an element."""

    def __init__(self, root: _Element, collect_blocks: Callable[[_Element], list[Block]]) -> None:
        self.root, self.collect_blocks = root, collect_blocks

    def list_contained_urls(self, element: _Element) -> list[str]:
        return [block.url for block in self.collect_blocks(element) if isinstance(block, Figure)]

    def list_linked_urls(self, element: _Element) -> list[str]:
        """Return the distinct URLs of the images that the links inside `element` point to."""
        targets = map(self._find_target, element.iter("{*}a", "{*}link"))
        figures = (target for target in targets if target is not None)
        urls = (url for figure in figures for url in self.list_contained_urls(figure))
        return list(dict.fromkeys(urls))

    def iterate_visible_elements(self, *tags: str) -> Iterator[_Element]:
        """Yield the elements with one of `tags` that are not in a hidden part of the page."""
        for element in self.root.iter(*(f"{{*}}{tag}" for tag in tags)):
            if not is_inside(element, Role.HIDDEN):
                yield element

    def _find_target(self, link: _Element) -> _Element | None:
        href = link.get("href", "")
        target_id = href[1:] if href.startswith("#") else link.get("target-id", "")
        return None if link.get("document") else self._figures_by_id.get(target_id)

    @cached_property
    def _figures_by_id(self) -> dict[str, _Element]:
        figures = {}
        for element in self.root.iterfind(".//*[@id]"):
            parent = element.getparent()
            if get_tag(element) in ("figure", "subfigure", "media"):
                figures[element.get("id", "")] = element
            elif parent is not None and (
                get_tag(element) == "img" or IMAGE_ANCHOR in element.attrib
            ):
                figures[element.get("id", "")] = parent
        return figures


def is_inside(element: _Element, *roles: Role) -> bool:
    """Return True if `element` or one of its ancestors has one of `roles`."""
    return any(classify_element(node) in roles for node in (element, *element.iterancestors()))
