"""Build small PDFs. A page is 600 by 800 points, with y measured from the bottom."""

KEY = "00" * 32
ENCRYPTION_TRAILER = f"/Encrypt<</Filter/Standard/V 1/R 2/O<{KEY}>/U<{KEY}>/P -4>>/ID[<00><00>]"


def draw_text(x, y, *lines, size=10, font="Plain"):
    operators = " ".join(f"({line}) Tj T*" for line in lines)
    return f"BT /{font} {size} Tf {1.2 * size} TL {x} {y} Td {operators} ET\n"


def build_pdf(*pages, catalog="", trailer=""):
    """Return a PDF without a cross-reference table. Its pages are objects 10, 12 and so on."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica{}>>".format
    kids = " ".join(f"{10 + 2 * index} 0 R" for index in range(len(pages)))
    objects = {
        1: f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        2: f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 600 800]"
        f"/Resources<</Font<</Plain {font('')}/Bold {font('-Bold')}>>>>>>",
    }
    for index, page in enumerate(pages):
        objects[10 + 2 * index] = f"<</Type/Page/Parent 2 0 R/Contents {11 + 2 * index} 0 R>>"
        objects[11 + 2 * index] = f"<</Length {len(page)}>>\nstream\n{page}\nendstream"
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in objects.items())
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF"
