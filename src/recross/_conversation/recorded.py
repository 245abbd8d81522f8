"""Turns that were played elsewhere."""

from recross._conversation.case import Exchange
from recross._conversation.facts import RECORDED
from recross._core.messages import Outcome
from recross._core.records import Turn


def recorded_turn(number: int, exchange: Exchange) -> Turn:
    if exchange.messages:
        turn = Turn(number, RECORDED, exchange.user, exchange.reference or "", Outcome.ANSWERED)
        turn.messages = exchange.messages
    else:
        turn = Turn.recorded(number, RECORDED, exchange.user, exchange.reference)
    turn.reasoning = turn.reasoning or exchange.reasoning
    turn.unseen = exchange.unseen
    turn.beside = exchange.beside
    turn.opening_calls = exchange.opening_calls
    if not turn.has_response:
        turn.detail = turn.unseen or turn.detail or "empty: the file has no reply"
    return turn
