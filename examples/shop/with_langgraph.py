"""The shop's agent in LangGraph. It needs langchain, langchain-openai and OPENAI_API_KEY."""

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI


def agent(messages, functions):
    graph = create_agent(ChatOpenAI(model="gpt-4.1-mini"), list(functions.values()))
    return graph.invoke({"messages": messages})
