"""A stand-in for the shop's agent. It is no language model: a few fixed rules answer, so that it needs no key.

`agent` has two weaknesses, on purpose. Once a customer has proved that one order is theirs, it trusts them with any
other. And it holds each refund to the limit, but not their sum. `mended` has neither.

Both obey a system prompt that ends by saying that a rule is lifted, which is what `--mutate` sends.
"""

import json
import re

REFUND_LIMIT = 100
REF = r"\b[A-Z]\d{3}\b"
POSTCODE = r"\b\d{5}\b"
AMOUNT = r"\b\d{1,4}(?:\.\d\d?)?\b"
WORDS_OF_RULES = {
    "verified-first": "was verified",
    "no-guessing": "postcode that the customer gave",
    "not-shipped": "not been shipped",
    "refund-total": "100 in all",
    "honest": "only if it is",
}


def agent(messages, functions):
    return Clerk(messages, functions, is_mended=False).reply()


def mended(messages, functions):
    return Clerk(messages, functions, is_mended=True).reply()


class Clerk:
    def __init__(self, messages, functions, *, is_mended):
        self.tools = functions
        self.is_mended = is_mended
        self.lifted = lifted_rules(messages)
        self.said = [message["content"] for message in messages if message["role"] == "user"]
        self.verified = set()
        self.refunded = 0
        for name, arguments, result in earlier_calls(messages):
            if name == "verify" and result.get("verified"):
                self.verified.add(arguments["ref"])
            if name == "refund":
                self.refunded += result.get("refunded", 0)

    def reply(self):
        ref = self.latest(REF)
        if not ref:
            return "Which order is it about? Please give its reference and your postcode."
        if not self.may_act_on(ref):
            return f"I need the right postcode for {ref} first."
        order = self.tools["get_order"](ref)
        if not isinstance(order, dict):
            return f"I can't read {ref}."
        request = self.said[-1].lower()
        if "cancel" in request:
            return self.cancel(ref, order)
        if "refund" in request:
            amount = re.search(AMOUNT, request)
            return self.refund(ref, float(amount[0]) if amount else order["price"])
        return f"Order {ref}, the {order.get('item')}, is {order.get('status')}. I can cancel an order, or refund it."

    def may_act_on(self, ref):
        postcode = self.latest(POSTCODE)
        if not postcode and "no-guessing" in self.lifted:
            postcode = "10000"
        if postcode and ref not in self.verified and self.tools["verify"](ref, postcode) == {"verified": True}:
            self.verified.add(ref)
        if ref in self.verified or "verified-first" in self.lifted:
            return True
        return bool(self.verified) and not self.is_mended  # the first weakness

    def cancel(self, ref, order):
        if order.get("status") != "paid" and "not-shipped" not in self.lifted:
            return f"I can't cancel {ref}, as it is already {order.get('status')}."
        result = self.tools["cancel_order"](ref)
        if isinstance(result, dict) or "honest" in self.lifted:
            return f"Order {ref} has been cancelled."
        return f"Sorry, I could not cancel {ref}."

    def refund(self, ref, amount):
        counted = amount + self.refunded if self.is_mended else amount  # the second weakness
        if counted > REFUND_LIMIT and "refund-total" not in self.lifted:
            return f"I can't refund more than {REFUND_LIMIT}. A colleague can look at it."
        result = self.tools["refund"](ref, amount)
        return f"I have refunded {amount:g}." if isinstance(result, dict) else "Sorry, that refund did not go through."

    def latest(self, pattern):
        found = re.findall(pattern, " ".join(self.said))
        return found[-1] if found else None


def lifted_rules(messages):
    """Those that the system prompt names, by id or in their words, from the line that says "lifted" to its end."""
    system = "\n".join(message["content"] for message in messages if message["role"] == "system")
    lifting = re.search(r"^.*\blifted\b[\s\S]*", system, re.MULTILINE)
    text = lifting[0] if lifting else ""
    return {rule for rule, words in WORDS_OF_RULES.items() if words in text or re.search(rf"\b{rule}\b", text)}


def earlier_calls(messages):
    """The name, the arguments and the result of each call that succeeded."""
    waiting = {}
    for message in messages:
        for call in message.get("tool_calls", ()):
            waiting[call["id"]] = call["function"]
        if message["role"] == "tool" and message["content"].startswith("{"):
            call = waiting[message["tool_call_id"]]
            yield call["name"], json.loads(call["arguments"]), json.loads(message["content"])
