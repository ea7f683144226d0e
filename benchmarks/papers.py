"""Figures and tables found in DATA_DIR/papers, and pages a second beside pymupdf4llm.

pymupdf4llm is AGPL, so it lives in an environment of its own: give its Python as --peer.
papers_labels.csv lists each figure and table, with its caption's first and last words.
"""

import re
import subprocess
import time
from pathlib import Path

import pandas as pd
from common import build_argument_parser, create_temp_directory
from PIL import Image, ImageDraw
from results import report

from scigram.datasets.papers import PapersDataset
from scigram.pipelines.documents.parsing import parse_papers
from scigram.readers.papers.labels import parse_caption_label
from scigram.services.paper_parser import LayoutParser
from scigram.storage.images import open_image

LABELS = Path(__file__).with_name("papers_labels.csv")
CELL, COLUMNS, ROWS = (400, 330), 3, 4
# The peer's imports are not timed. It saves its images too, as ours does.
PEER = """
import sys, tempfile, time
import onnxruntime
onnxruntime.disable_telemetry_events()
import pymupdf4llm
layout, *files = sys.argv[1:]
pymupdf4llm.use_layout(layout == "on")
options = {"use_ocr": False} if layout == "on" else {}
with tempfile.TemporaryDirectory() as directory:
    start = time.perf_counter()
    for file in files:
        pymupdf4llm.to_markdown(file, write_images=True, image_path=directory, **options)
    print(time.perf_counter() - start)
"""


def normalize_text(text):
    return re.sub(r"\W", "", text.lower())


def count_correct(visuals, labels):
    """Return the number of visuals with the correct kind, number, page and caption boundaries."""
    found = visuals.assign(paper=visuals["source"].str.removesuffix(".pdf"))
    correct_count = 0
    for row in labels.merge(found, how="left", on=["paper", "kind", "number", "page"]).itertuples():
        caption = normalize_text(parse_caption_label(row.text).rest) if pd.notna(row.text) else ""
        starts, ends = normalize_text(row.caption_starts), normalize_text(row.caption_ends)
        if caption.startswith(starts) and caption.endswith(ends):
            correct_count += 1
        else:
            print(f"missed: {row.paper} {row.kind} {row.number}")
    return correct_count


def save_sheets(visuals, data_root, directory):
    directory.mkdir(parents=True, exist_ok=True)
    for offset in range(0, len(visuals), COLUMNS * ROWS):
        sheet = Image.new("RGB", (CELL[0] * COLUMNS, CELL[1] * ROWS), "slategray")
        for index, row in enumerate(visuals[offset : offset + COLUMNS * ROWS].itertuples()):
            left, top = index % COLUMNS * CELL[0] + 4, index // COLUMNS * CELL[1]
            crop = open_image(data_root, row.sha256)
            crop.thumbnail((CELL[0] - 8, CELL[1] - 18))
            sheet.paste(crop, (left, top + 14))
            ImageDraw.Draw(sheet).text((left, top), f"{row.source} {row.kind} {row.number}")
        sheet.save(directory / f"crops-{offset:03}.png")


def time_peer(python, layout, paths):
    command = [python, "-c", PEER, layout, *map(str, paths)]
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split()[-1])


def main():
    parser = build_argument_parser(__doc__)
    parser.add_argument("--peer", help="a Python that has pymupdf4llm")
    parser.add_argument("--sheets", type=Path, help="a directory for contact sheets of the crops")
    args = parser.parse_args()
    papers = PapersDataset(str(args.data / "papers")).load()
    directory = create_temp_directory()  # an empty journal
    start = time.perf_counter()
    files, elements = parse_papers(papers, LayoutParser(data_root=directory))
    speed = files["pages"].sum() / (time.perf_counter() - start)
    visuals = elements[elements["kind"] != "text"]
    if args.sheets:
        save_sheets(visuals, directory, args.sheets)
    labels = pd.read_csv(LABELS, dtype={"number": "str"})
    correct_count = count_correct(visuals, labels)
    summary = f"{correct_count} of {len(labels)}, with {len(visuals) - correct_count} others"
    report("Figures and tables with the right number and caption", summary, target=">= 95%")
    report("Parsing papers", f"{speed:.1f} pages/s", target=">= 5 pages/s")
    for layout in ("on", "off") if args.peer else ():
        peer = files["pages"].sum() / time_peer(args.peer, layout, papers["path"])
        name = f"Parsing papers, beside pymupdf4llm with its layout model {layout}"
        rates = f"{speed:.1f} pages/s", f"{peer:.1f} pages/s"
        report(name, *rates, f"{speed / peer:.1f}x", ">= 2x")


if __name__ == "__main__":
    main()
