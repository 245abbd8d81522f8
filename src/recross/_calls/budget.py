"""A cap on what a run folder may spend, calls in flight included."""

import asyncio

from recross._calls.control import Control


class Budget:
    """Each call sets aside the most that it can cost before it leaves, and settles up when it returns."""

    def __init__(self, control: Control, cap: float, spent: float) -> None:
        self._control = control
        self._cap = cap
        self._spent = spent
        self._set_aside = 0.0
        self._calls = 0
        self._settled = asyncio.Event()

    def hold(self, amount: float) -> None:
        """Set money aside whatever the cap says, for a call that has already left."""
        self._set_aside += amount
        self._calls += 1

    async def reserve(self, amount: float) -> bool:
        """Wait until the amount fits. If it never will, stop the run."""
        while not self._control.stopped:
            if not amount or self._spent + self._set_aside + amount <= self._cap:
                self.hold(amount)
                return True
            if not self._calls:
                self._control.stop(
                    f"${self._spent:.4f} of the budget of ${self._cap:g} is spent, and the next call could cost "
                    f"${amount:.4f}. Raise --budget"
                )
                break
            self._settled.clear()
            await self._settled.wait()
        return False

    def settle(self, reserved: float, cost: float) -> None:
        self._calls -= 1
        self._set_aside = self._set_aside - reserved if self._calls else 0.0
        self._spent += cost
        self._settled.set()
