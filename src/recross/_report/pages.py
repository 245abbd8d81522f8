"""The page of a run: its study's own part, and what every report says."""

from recross._base.blocks import Page
from recross._base.view import RunView
from recross._report.calls import call_warnings, calls_in_words, calls_table, later_failure_in_words
from recross._report.judges import describe_judges


def page_of(view: RunView, warnings: list[str]) -> Page:
    run, spec = view.run, view.study.spec
    page = view.study.page(view)
    page.warnings = [*call_warnings(run.status, is_fresh=spec.fresh), *warnings, *page.warnings]
    if run.status.always_blocked:
        page.alert = f"Every call of {', '.join(run.status.always_blocked)} was blocked, so no figure describes it."
    later_failure = later_failure_in_words(run)
    if later_failure:
        page.alert = later_failure
        page.warnings.insert(0, later_failure)
    describe_judges(page, view)
    page.blocks.append(calls_table(run.status.usages))
    sample = f", a random sample of at most {spec.limit:,}" if spec.limit else ""
    chosen = "".join(f", {tag} {' or '.join(values)}" for tag, values in spec.where.items())
    page.method += [
        f"Data: {', '.join(spec.data) or 'given inline'}{chosen}{sample}. Repeats: {spec.repeats}. Seed: {spec.seed}.",
        *(
            f"{model.label} ({role}): {', '.join(f'{name} {value}' for name, value in model.settings().items())}."
            for role, model in view.study.roles()
            if model.settings()
        ),
        f"Started {run.started.replace('T', ' ').removesuffix('+00:00')} UTC: {calls_in_words(run.status.usages)}.",
        *run.status.notices,
    ]
    return page
