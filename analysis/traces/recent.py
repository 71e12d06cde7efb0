"""A mapping that forgets its oldest entries, so that memory does not grow with the file."""

from typing import Any

REMEMBERED = 100_000


class Recent:
    """Holds at least the last REMEMBERED entries, and at most twice as many."""

    def __init__(self) -> None:
        self._new: dict[Any, Any] = {}
        self._old: dict[Any, Any] = {}

    def get(self, key: Any) -> Any:
        """The key's value, or None if it is unknown or forgotten."""
        found = self._new.get(key)
        return self._old.get(key) if found is None else found

    def put(self, key: Any, value: Any) -> None:
        """Stores a value, and forgets the older half of the entries when the mapping is full."""
        if len(self._new) >= REMEMBERED:
            self._old, self._new = self._new, {}
        self._new[key] = value
