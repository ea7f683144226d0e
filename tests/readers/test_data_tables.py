from scigram.readers.curriculum import read_curriculum

INTRODUCTION = "# Metals\n\nMetals melt at very different temperatures.\n\n"
TABLE = "| Metal | Melting point (°C) |\n|---|---|\n| Tin | 232 |\n| Iron | 1538 |\n"


def test_table_cells_are_read_without_changing_the_text(tmp_path):
    path = tmp_path / "metals.md"
    path.write_text(INTRODUCTION + TABLE)
    curriculum = read_curriculum(path)
    assert curriculum.topics["text"].tolist() == ["Metals melt at very different temperatures."]
    assert curriculum.tables["rows"].tolist() == [
        [["Metal", "Melting point (°C)"], ["Tin", "232"], ["Iron", "1538"]]
    ]


def test_tables_in_exercises_are_not_read(tmp_path):
    path = tmp_path / "metals.md"
    path.write_text(INTRODUCTION + "## Exercises\n\nWhich of them melts first?\n\n" + TABLE)
    assert read_curriculum(path).tables.empty
