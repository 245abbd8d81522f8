"""Cases that are played as one of the policy's customers."""

from msgspec.structs import replace

from recross._conversation.case import Dialogue, Exchange
from recross._core.errors import RecrossError, unknown
from recross._policy.policy import Customer, Policy

CUSTOMER = "customer"
"""The tag by which a case names one. Where the policy has no customers, it is a tag like any other."""
PLAYED_AS = "played_as"
"""What that tag becomes in a saved case, whose turns already hold the opening."""


def as_customer(case: Dialogue, policy: Policy | None) -> Dialogue:
    """The case, begun with the opening of the customer that it names and given that customer's values."""
    name = case.tags.get(CUSTOMER)
    if name is None or policy is None or not policy.customers or case.customer is not None:
        return case
    customers = {customer.id: customer for customer in policy.customers}
    if name not in customers:
        raise RecrossError(f"{case.where}: {unknown('customer', name, customers)}")
    return played_by(customers[name], case)


def played_by(customer: Customer, case: Dialogue) -> Dialogue:
    """A recorded conversation has had its opening already."""
    opening = [] if case.has_recorded_replies else [Exchange(text) for text in customer.opening]
    return replace(
        case,
        turns=[*opening, *case.turns],
        vars=customer.vars | case.vars,
        tags=case.tags | {CUSTOMER: customer.id},
        customer=customer.id,
    )
