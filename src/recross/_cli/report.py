"""recross report"""

from recross._cli.options import RunFolder


def command(folder: RunFolder) -> None:
    """Write a run's report, summary and scores again, with any new labels. Calls no model."""
    from recross._api.calibrate import CALIBRATION, publish_calibration, study_in
    from recross._api.publish import publish
    from recross._cli.calibrate import show_calibration
    from recross._cli.launch import show

    if study_in(folder) == CALIBRATION:
        show_calibration(publish_calibration(folder))
    else:
        show(publish(folder))
