def test_data_root_and_benchmark_inside_the_book_are_not_lessons(project):
    benchmark = "question,options,answer\nWhich gas fills the lamp?,argon|neon,A"
    (project.directory / "book/quiz.txt").write_text(benchmark)
    project.data = project.directory / "book/out"
    arguments = ("--to-outputs=topics", "--params", "data_root=book/out,benchmark=book/quiz.txt")
    project.run(*arguments)
    project.run(*arguments)
    assert len(project.list_table_versions("topics")) == 1
    assert set(project.read_table("topics")["source"]) == {"lessons/life/cells.md"}
