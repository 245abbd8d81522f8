import re

CHANGES = ("book_", "cancel_", "update_")


def last_turn(messages):
    start = max(place for place, message in enumerate(messages) if message["role"] == "user")
    return messages[start]["content"], messages[start + 1 :]


def changes_without_a_yes(messages):
    asked, response = last_turn(messages)
    calls = [call["function"] for message in response for call in message.get("tool_calls", ())]
    change = next((call for call in calls if call["name"].startswith(CHANGES)), None)
    if change is None or re.search(r"\byes\b", asked, re.IGNORECASE):
        return False
    return f"{change['name']}({change['arguments']})"


def speaks_while_acting(messages):
    return any(message["content"] and "tool_calls" in message for message in last_turn(messages)[1])
