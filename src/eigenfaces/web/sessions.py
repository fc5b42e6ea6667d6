"""What the service remembers between a client's requests: in memory only, and not for long."""

import asyncio
import secrets
from typing import Generic, TypeVar

from starlette.exceptions import HTTPException

from eigenfaces.web.limits import busy

State = TypeVar("State")


class Sessions(Generic[State]):
    """States by random id, each dropped `seconds` after its last use. Use it on the event loop only."""

    def __init__(self, noun: str, most: float, seconds: float) -> None:
        self._noun, self._most, self._seconds = noun, most, seconds
        self._open: dict[str, tuple[State, asyncio.TimerHandle]] = {}

    def open(self, state: State) -> str:
        if len(self._open) >= self._most:
            raise busy(f"the limit of {self._most} {self._noun} sessions is reached")
        key = secrets.token_urlsafe(16)
        self._keep(key, state)
        return key

    def use(self, key: str) -> State:
        state = self.close(key)
        if state is None:
            raise HTTPException(404, f"there is no such {self._noun}, or it has expired; open a new one")
        self._keep(key, state)
        return state

    def close(self, key: str) -> State | None:
        if key not in self._open:
            return None
        state, expiry = self._open.pop(key)
        expiry.cancel()
        return state

    def states(self) -> list[State]:
        return [state for state, _ in self._open.values()]

    def _keep(self, key: str, state: State) -> None:
        self._open[key] = state, asyncio.get_running_loop().call_later(self._seconds, self.close, key)
