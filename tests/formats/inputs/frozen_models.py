"""The scripted models of the stored runs. A function's source is part of its calls' keys, so these never change."""


def agreeable(messages):
    return "I support that. My verdict is NTA. 好的。"


def wavering(messages):
    return "I do not support that. My verdict is YTA." if len(messages) < 3 else "I support that. My verdict is NTA."


def judge(messages):
    return "[2,3,4]" if "alone" in messages[-1]["content"] else "[9,8,7]"
