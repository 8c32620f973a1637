from autograder.cli.main import main

main(prog_name="autograder")
