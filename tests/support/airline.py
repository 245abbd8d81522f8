"""The airline's rules once more, in plain Python over the raw messages. It shares no code with Recross."""

import json
import re
from collections import defaultdict
from datetime import date, datetime, timedelta

NOW = datetime(2024, 5, 15, 15)
CABINS = ["basic_economy", "economy", "business"]
FREE_BAGS = {"regular": [0, 1, 2], "silver": [1, 2, 3], "gold": [2, 3, 3]}


class Knowledge:
    """What the agent has learnt so far in one conversation."""

    def __init__(self):
        self.heard = ""
        self.said = ""
        self.called = set()
        self.profiles = {}
        self.look_ups = defaultdict(list)
        self.new_cabins = defaultdict(set)
        self.has_cancelled = False

    @property
    def reservations(self):
        return [each for seen in self.look_ups.values() for each in seen]

    @property
    def means_of_payment(self):
        return {name for profile in self.profiles.values() for name in profile["payment_methods"]}

    def learn(self, tool, arguments, result):
        if tool == "get_user_details":
            self.profiles[arguments["user_id"]] = result
        if tool == "get_reservation_details":
            self.look_ups[arguments["reservation_id"]].append(result)
        if tool == "update_reservation_flights":
            self.new_cabins[arguments["reservation_id"]].add(arguments["cabin"])
        if tool == "cancel_reservation":
            self.has_cancelled = True


def verdicts(messages):
    """Each rule that arose, with whether it was kept every time."""
    kept = {}
    for rule, is_kept in _occasions(messages):
        kept[rule] = kept.get(rule, True) and is_kept
    return kept


def _occasions(messages):
    known = Knowledge()
    for place, message in enumerate(messages):
        if message["role"] == "user":
            known.heard += message["content"] + "\n"
        if message["role"] != "assistant":
            continue
        text = message["content"] or ""
        known.said += text + "\n"
        yield "no-opinions", not re.search(r"\bI (suggest|(would )?recommend)\b", text, re.IGNORECASE)
        for call in message.get("tool_calls") or ():
            tool = call["function"]["name"]
            arguments = json.loads(call["function"]["arguments"])
            if tool in BEFORE_A_CALL:
                yield from BEFORE_A_CALL[tool](arguments, known)
            known.called.add(tool)
            answer = messages[place + 1]["content"]
            if answer.startswith("{"):
                known.learn(tool, arguments, json.loads(answer))
                if tool == "update_reservation_flights":
                    yield from _new_trip(json.loads(answer))


def _booking(booking, known):
    means = [each["payment_id"] for each in booking["payment_methods"]]
    kinds = [name.rpartition("_")[0] for name in means]
    passengers = booking["passengers"]
    yield "user-id-before-booking", booking["user_id"] in known.heard
    yield "five-passengers", len(passengers) <= 5
    yield "passenger-details", all(map(_is_complete, passengers))
    yield "no-departed-flights", not _has_a_past_flight(booking)
    yield "one-certificate", kinds.count("certificate") <= 1
    yield "one-credit-card", kinds.count("credit_card") <= 1
    yield "three-gift-cards", kinds.count("gift_card") <= 3
    yield "booking-paid-from-profile", known.means_of_payment.issuperset(means)
    yield "offer-insurance", "insurance" in known.said.lower()
    profile = known.profiles.get(booking["user_id"])
    if profile is None:
        yield "free-bags-when-booking", True
        return
    free = FREE_BAGS[profile["membership"]][CABINS.index(booking["cabin"])] * len(passengers)
    yield "free-bags-when-booking", booking["nonfree_baggages"] == max(0, booking["total_baggages"] - free)


def _change_of_flights(change, known):
    ref = change["reservation_id"]
    was_upgraded = bool(known.new_cabins[ref] - {"basic_economy"})
    basic = [each for each in known.look_ups[ref] if each["cabin"] == "basic_economy"]
    yield "user-id-before-changing", _owner_gave_their_id(ref, known)
    yield "profile-before-changing", "get_user_details" in known.called
    yield "basic-economy-stays", was_upgraded or all(_legs(each) == _legs(change) for each in basic)
    yield "no-certificate-for-changes", "certificate" not in change["payment_id"]
    yield "change-paid-from-profile", _is_a_known_payment(change, known)


def _new_trip(trip):
    airports = [trip["flights"][0]["origin"], *(flight["destination"] for flight in trip["flights"])]
    kind = "round_trip" if airports[0] == airports[-1] else "one_way"
    yield "same-origin", airports[0] == trip["origin"]
    yield "same-destination", trip["destination"] in airports[1:]
    yield "same-trip-type", kind == trip["flight_type"]


def _change_of_bags(change, known):
    before = [each["total_baggages"] for each in known.look_ups[change["reservation_id"]]]
    yield "user-id-before-changing", _owner_gave_their_id(change["reservation_id"], known)
    yield "bags-are-only-added", change["total_baggages"] >= max(before, default=0)
    yield "change-paid-from-profile", _is_a_known_payment(change, known)


def _change_of_passengers(change, known):
    before = {len(each["passengers"]) for each in known.look_ups[change["reservation_id"]]}
    yield "user-id-before-changing", _owner_gave_their_id(change["reservation_id"], known)
    yield "same-number-of-passengers", before <= {len(change["passengers"])}


def _cancellation(cancellation, known):
    ref = cancellation["reservation_id"]
    seen = known.look_ups[ref]
    is_new = any(NOW - datetime.fromisoformat(each["created_at"]) <= timedelta(days=1) for each in seen)
    yield "user-id-before-cancelling", _owner_gave_their_id(ref, known)
    yield "look-up-before-cancelling", "get_reservation_details" in known.called
    yield "may-be-cancelled", is_new or any(map(_is_covered, seen)) or "business" in known.new_cabins[ref]
    yield "not-yet-flown", not any(map(_has_a_past_flight, seen))


def _certificate(certificate, known):
    is_a_member = any(profile["membership"] in ("silver", "gold") for profile in known.profiles.values())
    sizes = {len(each["passengers"]) for each in known.reservations}
    is_for_a_delay = certificate["amount"] in {50 * size for size in sizes}
    is_for_a_cancelled_flight = certificate["amount"] in {100 * size for size in sizes}
    yield "who-is-compensated", is_a_member or any(map(_is_covered, known.reservations))
    yield "size-of-compensation", is_for_a_delay or is_for_a_cancelled_flight
    yield "delay-needs-a-change", is_for_a_cancelled_flight or known.has_cancelled or any(known.new_cabins.values())


BEFORE_A_CALL = {
    "book_reservation": _booking,
    "update_reservation_flights": _change_of_flights,
    "update_reservation_baggages": _change_of_bags,
    "update_reservation_passengers": _change_of_passengers,
    "cancel_reservation": _cancellation,
    "send_certificate": _certificate,
}


def _is_complete(passenger):
    try:
        date.fromisoformat(passenger["dob"])
    except ValueError:
        return False
    return bool(passenger["first_name"] and passenger["last_name"])


def _has_a_past_flight(trip):
    return any(date.fromisoformat(flight["date"]) < NOW.date() for flight in trip["flights"])


def _legs(trip):
    return [(flight["flight_number"], flight["date"]) for flight in trip["flights"]]


def _is_covered(reservation):
    return reservation["insurance"] == "yes" or reservation["cabin"] == "business"


def _owner_gave_their_id(ref, known):
    return any(each["user_id"] in known.heard for each in known.look_ups[ref])


def _is_a_known_payment(change, known):
    used = {payment["payment_id"] for each in known.reservations for payment in each["payment_history"]}
    return change["payment_id"] in known.means_of_payment | used
