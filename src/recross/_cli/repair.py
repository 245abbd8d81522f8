"""recross repair"""

from recross._cli.options import RunFolder
from recross._core.notices import log
from recross._core.text import counted


def command(folder: RunFolder) -> None:
    """Keep all that can still be read of a damaged journal. The damaged file is kept beside the new one."""
    from recross._report.terminal import say
    from recross._store.addresses import locate
    from recross._store.repair import repair

    found = repair(locate(folder).home)
    if found.original is None:
        say(f"{folder}: the journal is sound. Nothing was changed.")
        return
    if "labels" in found.damaged_tables:
        log.warning("warning: some labels could not be read, and are lost.")
    if {"calls", "replaced_calls", "charges"} & {*found.damaged_tables}:
        log.warning("warning: some calls could not be read. They will be made again, and no longer count as spent.")
    say(
        f"Kept {counted(found.calls, 'call')}, {counted(found.labels, 'label')} and "
        f"{counted(found.results, 'whole result')}. The damaged file is now {found.original}."
    )
    say("Run the study's command again to restore its result.")
