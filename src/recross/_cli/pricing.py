"""--price, for the commands that call models without being a study command."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from recross._cli.options import StudyOptions

if TYPE_CHECKING:
    from recross._base.study import AnyStudy

Prices = Annotated[
    list[str] | None, Option("--price", metavar="M=IN,OUT", help="A model's dollars per million tokens.")
]


def set_prices(study: "AnyStudy", prices: list[str] | None) -> None:
    from recross._api.specs import make_study
    from recross._cli.launch import tuned_models

    if priced := tuned_models(study, StudyOptions(price=prices)):
        study.spec = make_study(None, study.spec.model_dump() | priced).spec
