from paracade.cli import main

main(prog_name="paracade")
