from scigram.cli import main

main(prog_name="scigram")
