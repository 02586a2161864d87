"""The commands that do little. Bulk ones are beside the API's way of doing the same."""

from bench.harness.commands import leafpost
from bench.harness.rows import row
from bench.harness.run import Run
from tests.support.client import PASSWORD


@row()
def help_text(run: Run) -> None:
    runs = [leafpost(run.server.environment, "--help") for _ in range(20)]
    assert all("Commands:" in ran.output for ran in runs)
    run.add_waits("leafpost --help", [ran.seconds * 1_000 for ran in runs], 200)


@row()
def users(run: Run) -> None:
    run.command("user add", "typed", "--password-stdin", stdin=PASSWORD, says="Created")
    run.command("user passwd", "typed", "--password-stdin", stdin=PASSWORD, says="Changed")
    run.command("user admin", "typed", says="is an administrator")
    run.command("user ban", "typed", says="Banned")
    run.command("user list", says="banned")


@row()
def upkeep(run: Run) -> None:
    run.command("keys new", says="key")
    run.command("keys rotate", says="sealed again")
    run.command("keys forget", says="No key is missing")
    run.command("reproject", says="nothing to rebuild")
    run.command("forms init", run.server.folder / "new.toml", says="Wrote")
    run.command("forms check", "--send", says="was sent")


@row()
def inspecting(run: Run) -> None:
    world, file = run.world, run.server.folder / "inspected"
    with run.server.stranger() as client:
        for kind, document, says in (
            ("feed", client.get(world.urls[0]).content, "Journal 0"),
            ("page", client.get(world.new_page()).content, "A page"),
            ("opml", world.opml(), world.urls[-1]),
            ("export", world.write_saved_pages(file, 1_000, "seen").read_bytes(), "seen=999"),
        ):
            file.write_bytes(document)
            run.command(f"inspect {kind}", file, says=says)
