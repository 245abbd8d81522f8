"""Logs of tracing tools and of Inspect, turned into ordinary records with `messages`.

An envelope is how a file holds spans. A convention is how a span's attributes hold what was said. Any convention can
be in any envelope. The spans of a trace become steps, traces are joined into sessions, and a session's steps become
conversations.
"""
