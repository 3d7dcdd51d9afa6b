from dropload.cli import main

main(prog_name="dropload")
