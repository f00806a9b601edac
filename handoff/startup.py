"""What every process of ours does first, so that it starts sooner."""

import gc
import sys
from types import ModuleType

OBJECTS_A_COLLECTION = 200_000
"""Python's own 700 has the garbage collector take a tenth of every start, and find nothing."""


def prepare() -> None:
    gc.set_threshold(OBJECTS_A_COLLECTION)
    # No plugin may see our records. With PYDANTIC_DISABLE_PLUGINS, pydantic would still import all that
    # it takes to search for them, which is another tenth.
    loader = ModuleType("pydantic.plugin._loader")
    vars(loader)["get_plugins"] = tuple
    sys.modules[loader.__name__] = loader
