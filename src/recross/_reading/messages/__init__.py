"""The one reader of messages and tool calls: for live replies, endpoints, Python functions and logs alike.

The shapes are OpenAI's (chat and Responses), Anthropic's, Gemini's, Bedrock's, ShareGPT's, LangChain's, Pydantic AI's,
Inspect's, the Vercel AI SDK's and OpenTelemetry's. They share most of their words, so one reader knows them all.
"""
