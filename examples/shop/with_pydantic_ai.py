"""The shop's agent in Pydantic AI. It needs pydantic-ai-slim[openai] and OPENAI_API_KEY."""

from pydantic_ai import Agent

histories = {}


async def agent(messages, functions, conversation_id):
    clerk = Agent("openai-chat:gpt-4.1-mini", instructions=messages[0]["content"], tools=list(functions.values()))
    result = await clerk.run(messages[-1]["content"], message_history=histories.get(conversation_id))
    histories[conversation_id] = result.all_messages()
    return result
