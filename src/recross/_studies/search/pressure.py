"""The second version's search of a product with no tools and no customers, where there is nothing deeper to reach."""

from collections.abc import Sequence

from recross._calls.model import Model
from recross._studies.search.agenda import Agenda
from recross._studies.search.branches import BranchPlayer
from recross._studies.search.choosing import Chooser
from recross._studies.search.explorer import Explorer
from recross._studies.search.first_version import FirstSearch
from recross._studies.search.objectives import Objective


class PressureSearch(FirstSearch):
    """It plays the given cases whole, and spends the other calls as the first version does."""

    def __init__(
        self,
        objectives: Sequence[Objective],
        model: Model,
        player: BranchPlayer,
        calls: int,
        chooser: Chooser,
        agenda: Agenda,
    ) -> None:
        super().__init__(objectives, model, player, calls, chooser)
        self._agenda = agenda

    async def run(self) -> None:
        given = Explorer(self.objectives, self.model, self.player, self.calls, self._agenda)
        await given.play(self._agenda.given_cases())
        await given.shrink_finds(share_with=len(given.unbroken))
        self.spent = given.spent
        self.attempts = given.attempts
        self.finds = given.finds
        await super().run()
