"""RunView, for the modules that show a run. It is defined beside Study, since each refers to the other."""

from recross._base.study import RunView

__all__ = ["RunView"]
