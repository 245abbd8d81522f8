"""The shop's agent in the OpenAI Agents SDK. It needs openai-agents and OPENAI_API_KEY."""

from agents import Agent, OpenAIChatCompletionsModel, RunConfig, Runner, function_tool
from openai import AsyncOpenAI

histories = {}


async def agent(messages, functions, conversation_id):
    model = OpenAIChatCompletionsModel("gpt-4.1-mini", AsyncOpenAI())
    tools = [function_tool(function) for function in functions.values()]
    clerk = Agent("clerk", instructions=messages[0]["content"], model=model, tools=tools)
    said = [*histories.get(conversation_id, []), messages[-1]]
    result = await Runner.run(clerk, said, run_config=RunConfig(tracing_disabled=True))
    histories[conversation_id] = result.to_input_list()
    return result
