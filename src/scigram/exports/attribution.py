"""attribution.csv: whose work each exported image contains, and how it was changed."""

from collections.abc import Iterator, Mapping
from pathlib import Path, PureWindowsPath

from scigram.core.tables import iterate_records, list_records
from scigram.exports.release import PaperRelease, Release, Row
from scigram.text.escaping import get_public_url, write_csv

COLUMNS = ("file", "source", "page", "license", "author", "changes")
SYNTHETIC_SOURCES = {"book": "drawn from the book's text", "practice": "practice diagram"}


def write_attribution(release: Release, images: Mapping[str, str], path: Path) -> None:
    if isinstance(release, PaperRelease):
        _write_paper_attribution(release, images, path)
    else:
        write_csv(path, COLUMNS, _generate_diagram_rows(release, images))


def _write_paper_attribution(release: Release, images: Mapping[str, str], path: Path) -> None:
    exported = list_records(release.diagrams[release.diagrams["sha256"].isin(images)])
    rows = ([images[row["sha256"]], row["source"], row["title"], row["visual"]] for row in exported)
    write_csv(path, ("file", "source", "title", "label"), rows)


def _generate_diagram_rows(
    release: Release, images: Mapping[str, str]
) -> Iterator[list[str | None]]:
    """Yield a row for each image, and one for each figure that a synthetic image has a crop of."""
    exported = release.list_diagram_images()
    credited = exported.merge(release.diagrams, left_on="diagram", right_on="sha256")
    for row in iterate_records(credited):
        masking = "labels hidden" if row["image"] != row["diagram"] else None
        changes = "counterfactual: labels edited" if row["is_counterfactual"] else masking
        yield [images[row["image"]], *_list_credits(row), changes]
    for row in iterate_records(exported[exported["origin"] == "synthetic"]):
        source = f"synthetic: {SYNTHETIC_SOURCES[row['content']]}"
        changes = "counterfactual" if row["is_counterfactual"] else None
        yield [images[row["image"]], source, None, None, None, changes]
    for row in iterate_records(release.crops.merge(release.diagrams, on="sha256")):
        yield [images[row["image"]], *_list_credits(row), "cropped into a synthetic diagram"]


def _list_credits(diagram: Row) -> list[str | None]:
    source = get_public_url(diagram["url"]) or _get_filename(diagram["url"])
    return [source, get_public_url(diagram["page"]), diagram["license"], diagram["author"]]


def _get_filename(path: str) -> str:
    return PureWindowsPath(path.partition("?")[0] if "://" in path else path).name
