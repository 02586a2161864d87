"""The `leafpost` command. Each command imports what it needs when it runs, so `--help` is quick."""


def run() -> None:
    # Imported here, since each parser process starts by importing the script that calls this.
    from leafpost.cli.main import main

    main(prog_name="leafpost")
