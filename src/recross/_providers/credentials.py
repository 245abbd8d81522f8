"""Where keys come from: the environment, a .env file, or a command."""

import asyncio
import os
import subprocess
from collections.abc import Awaitable, Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from recross._core.errors import RecrossError
from recross._core.messages import Cause, Outcome, Reply
from recross._providers.base import CallFailed

_Result = TypeVar("_Result")
_COMMAND_SECONDS = 60
_RENEWALS_FOR_ONE_CALL = 2


def load_env_file() -> None:
    """Add the variables in the working folder's .env to the environment. Those that are set already win."""
    if Path(".env").is_file():
        from dotenv import load_dotenv

        try:
            load_dotenv(".env", encoding="utf-8-sig")
        except (OSError, ValueError) as problem:
            raise RecrossError(f".env: cannot read it ({type(problem).__name__}). Save it as UTF-8 text.") from None


def from_environment(names: Iterable[str]) -> str:
    """The first of these variables that is set."""
    return next((value for name in names if (value := os.environ.get(name, "").strip())), "")


class TokenCommand:
    """A key that expires. However many calls find it expired at once, the command runs once."""

    def __init__(self, command: Sequence[str]) -> None:
        self._command = list(command)
        self._token, self._issued = "", 0
        self._renewing = asyncio.Lock()

    def run(self) -> None:
        program = self._command[0]
        try:
            done = subprocess.run(
                self._command, capture_output=True, stdin=subprocess.DEVNULL, timeout=_COMMAND_SECONDS, check=False
            )
        except subprocess.TimeoutExpired:
            raise RecrossError(f"token_command: {program} did not end in {_COMMAND_SECONDS} s.") from None
        except (OSError, ValueError) as problem:
            raise RecrossError(
                f"token_command: cannot run {program} ({type(problem).__name__}). It runs with no shell, so write "
                "the program and each argument as an item of a list."
            ) from None
        # What it printed is not shown, since any of it may be a secret.
        if done.returncode:
            raise RecrossError(f"token_command: {program} ended with status {done.returncode}. Run it to see why.")
        token = done.stdout.decode("latin-1").strip()
        if not (token and token.isascii() and token.isprintable()):
            raise RecrossError(f"token_command: {program} must print the token alone, on one line.")
        self._token, self._issued = token, self._issued + 1

    async def use(self, attempt: Callable[[str], Awaitable[_Result]]) -> _Result:
        """Make an attempt with the token, and again with a new one if it fails as unauthorized."""
        for _ in range(_RENEWALS_FOR_ONE_CALL):
            token, issued = await self._current(), self._issued
            try:
                return await attempt(token)
            except CallFailed as failure:
                if failure.reply.cause is not Cause.UNAUTHORIZED:
                    raise
                if issued == self._issued:
                    self._token = ""
        return await attempt(await self._current())

    async def _current(self) -> str:
        async with self._renewing:
            if not self._token:
                try:
                    await asyncio.to_thread(self.run)
                except RecrossError as problem:
                    raise CallFailed(Reply(Outcome.FATAL, detail=str(problem))) from None
            return self._token
