"""recross compose --as policy"""

from pathlib import Path
from typing import Any

from recross._api.compose import compose_spec
from recross._api.drafting import draft_policy
from recross._api.study_files import free_name
from recross._compose.output import Output
from recross._compose.policy.composer import PolicyComposer
from recross._compose.policy.prose import read_prose
from recross._core.errors import RecrossError
from recross._core.notices import log
from recross._core.text import counted
from recross._policy.files import read_lender
from recross._policy.policy import Policy
from recross._report.calls import calls_in_words
from recross._report.terminal import say


def policy_composer(prose: Path, lender: Path | None, settings: dict[str, Any], output: Output) -> PolicyComposer:
    if output.path.suffix.lower() not in (".yaml", ".yml"):
        raise RecrossError(f"--out {output.path}: a drafted policy has comments, so name a file that ends in .yaml.")
    for option, name in (("--judge", "judges"), ("--limit", "limit"), ("--count", "count"), ("--column", "columns")):
        if settings.get(name):
            raise RecrossError(f"{option} is not for --as policy, which drafts every rule of the prose. Leave it out.")
    return PolicyComposer(compose_spec(settings, output), read_prose(prose), read_lender(lender) if lender else None)


def _has_code_elsewhere(lender: Policy, out: Path) -> bool:
    has_code = lender.environment is not None or any(tool.python for tool in lender.tools)
    return has_code and Path(lender.source or "").resolve().parent != out.resolve().parent


def draft_and_show(composer: PolicyComposer, prose: Path, output: Output) -> None:
    drafted = draft_policy(composer, prose, output)
    draft = drafted.draft
    judged = len(draft.rules) - len(draft.exact)
    say(
        f"Drafted {counted(len(draft.rules), 'rule')} in {output.path}: {len(draft.exact):,} with an exact check that "
        f"passed its examples, and {judged:,} for a judge.",
        "bold",
    )
    for rule in draft.rules:
        kind = "exact" if "check" in rule.fields else "judge"
        say(f"  {rule.fields['id']} ({kind}): {rule.fields['rule']}")
    for rule in draft.rules:
        if rule.fault:
            log.warning("warning: %s is left to a judge, since its check was refused. See the file.", rule.fields["id"])
    if draft.without_rule:
        sentences = counted(len(composer.prose.sentences), "sentence")
        say(f"{len(draft.without_rule):,} of {sentences} gave no rule. They are listed at the end of the file.")
    if draft.system == composer.prose.text:
        say("The prose is addressed to the assistant, so it is also the policy's `system` prompt.")
    lender = composer.lender
    if lender is None:
        say("No tools were given with --policy, so no rule has a check on calls.")
    elif _has_code_elsewhere(lender, output.path):
        say(f"Its code is looked for beside {output.path} and in the working folder, not beside {lender.source}.")
    say(f"Calls: {calls_in_words(drafted.run_status.usages)}.")
    say(f"{draft.writer} wrote this and no person has checked it. Read it, and then write cases for it:")
    cases = free_name(output.path, "cases")
    say(f"  recross compose {output.path} --writer {composer.spec.models[0].model} --out {cases}")
