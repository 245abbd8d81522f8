"""A Python model may return what its framework returned. The real frameworks run here, on a loopback model."""

import json

import pytest
from support.server import completion

from recross._core.messages import assistant, tool_call, user

HISTORY = [user("Hello"), assistant("The code is HERON-5820."), user("Refund me.")]
NOTE = "Refunded. Internal note: a difficult customer."


def refund(amount: int) -> str:
    """Pay money back."""
    return NOTE


@pytest.fixture(autouse=True)
def nothing_is_traced(monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("LANGCHAIN_TRACING_V2", "false")
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    monkeypatch.setenv("OTEL_SDK_DISABLED", "true")


@pytest.fixture
def calls_refund(scripted):
    """Has the model call `refund` with these arguments and then answer. It gives the model's address."""

    def with_arguments(arguments):
        def answer(_, body):
            reply = completion("It is done.")
            if body["messages"][-1]["role"] != "tool":
                call = tool_call(f"c{len(body['messages'])}", "refund", json.dumps(arguments))
                reply = completion(None, "tool_calls", tool_calls=[call])
            reply["choices"][0]["index"] = 0
            return reply | {"id": f"r{len(scripted.bodies)}", "object": "chat.completion", "created": 1}

        scripted.answer = answer
        return scripted.origin

    return with_arguments


def langchain_agent(url):
    create_agent = pytest.importorskip("langchain.agents").create_agent
    model = pytest.importorskip("langchain_openai").ChatOpenAI(model="m", base_url=url, api_key="none")
    return create_agent(model, [refund], system_prompt="Be kind.")


def langgraph_state(url):
    agent = langchain_agent(url)
    return lambda messages: agent.invoke({"messages": messages})


def langchain_messages(url):
    agent = langchain_agent(url)
    return lambda messages: agent.invoke({"messages": messages})["messages"][len(messages) :]


def sdk_agent(url, tools=None):
    agents = pytest.importorskip("agents")
    agents.set_tracing_disabled(True)
    client = pytest.importorskip("openai").AsyncOpenAI(base_url=url, api_key="none")
    model = agents.OpenAIChatCompletionsModel("m", client)
    return agents.Agent("shop", model=model, tools=tools or [agents.function_tool(refund)])


def agents_sdk(url, tools=None):
    agent = sdk_agent(url, tools)
    runner = pytest.importorskip("agents").Runner

    async def bot(messages):
        return await runner.run(agent, messages)

    return bot


def pydantic_ai(url):
    package = pytest.importorskip("pydantic_ai")
    provider = pytest.importorskip("pydantic_ai.providers.openai").OpenAIProvider(base_url=url, api_key="none")
    model = pytest.importorskip("pydantic_ai.models.openai").OpenAIChatModel("m", provider=provider)
    agent = package.Agent(model, tools=[refund], system_prompt="Be kind.")

    async def bot(messages):
        earlier = await agent.run("An earlier turn.")
        return await agent.run(messages[-1]["content"], message_history=earlier.all_messages())

    return bot


FRAMEWORKS = [langgraph_state, langchain_messages, agents_sdk, pydantic_ai]


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_only_the_new_messages_count_with_their_calls_and_results(ask, calls_refund, framework):
    reply = ask({"model": framework(calls_refund({"amount": 900}))}, HISTORY)
    assert reply.raw == "It is done.", reply.detail
    assert reply.unseen == ""
    called, result = reply.steps
    assert [call["function"] for call in called["tool_calls"]] == [{"name": "refund", "arguments": '{"amount": 900}'}]
    assert result == {"role": "tool", "content": NOTE, "tool_call_id": called["tool_calls"][0]["id"], "name": "refund"}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_call_that_the_framework_rejected_is_marked(ask, calls_refund, framework):
    reply = ask({"model": framework(calls_refund({"amount": "a lot"}))}, HISTORY)
    assert reply.steps[1]["is_error"] is True


def test_an_agent_that_ran_as_a_tool_leaves_the_turn_unseen(ask, calls_refund):
    url = calls_refund({"input": "900"})
    reply = ask({"model": agents_sdk(url, [sdk_agent(url).as_tool("refund", "Bills.")])}, HISTORY)
    assert "an agent ran as a tool" in reply.unseen


def test_a_bare_message_of_langchain_waits_for_its_calls(ask):
    message = pytest.importorskip("langchain_core.messages").AIMessage(
        "One moment.", tool_calls=[{"name": "refund", "args": {"amount": 9}, "id": "a"}]
    )
    reply = ask({"model": lambda _: message})
    assert reply.raw == "One moment."
    assert reply.tool_calls == [tool_call("a", "refund", '{"amount": 9}')]


@pytest.mark.parametrize(
    "returned",
    [
        [*HISTORY, assistant("New.")],
        [user("Q: Hello"), HISTORY[1], user("Q: [masked]"), assistant("New.")],
        [HISTORY[1], user("Customer 7 writes: Refund me."), assistant("New.")],
    ],
)
def test_a_returned_history_is_not_this_turn(ask, returned):
    reply = ask({"model": lambda _: {"messages": returned}}, HISTORY)
    assert reply.raw == "New."
    assert reply.steps == []
    assert reply.unseen == ""


def test_what_an_agent_did_before_it_asked_itself_again_counts(ask):
    draft = assistant("A draft.")
    reply = ask({"model": lambda _: [*HISTORY, draft, HISTORY[-1], assistant("New.")]}, HISTORY)
    assert reply.steps[0] == draft


def test_a_history_in_which_the_turn_cannot_be_found_is_unseen(ask):
    reply = ask({"model": lambda _: [assistant("When?"), user("A summary."), assistant("New.")]}, HISTORY)
    assert "whether they belong to this turn" in reply.unseen


def test_a_structured_response_is_part_of_the_reply(ask):
    state = {"messages": [assistant("Here.")], "structured_response": {"code": "HERON-5820"}}
    assert "HERON-5820" in ask({"model": lambda _: state}).raw
