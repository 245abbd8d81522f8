"""The names that files give to the parts of a dialogue."""

TURNS = ("turns", "history", "messages", "conversations", "conversation", "traj", "contents")
ID = ("id", "question_id", "dialogue_id", "conversation_id", "case", "case_id")
USER = ("user", "user_message", "human", "prompt", "question", "text", "message")
REPLY = ("reference", "bot", "assistant", "reply", "response", "answer")
