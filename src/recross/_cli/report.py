"""recross report"""

from recross._cli.options import RunFolder


def command(folder: RunFolder) -> None:
    """Write a run's report, summary and scores again. Calls no model."""
    from recross._api.publish import publish
    from recross._cli.launch import show

    show(publish(folder))
