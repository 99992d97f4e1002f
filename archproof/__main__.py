from archproof.cli.main import run

run()
