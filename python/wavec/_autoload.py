"""With WAVEC=1, wavec.pth imports this as Python starts. Each framework then switches over when it is imported.

Child processes inherit the variable, so this also reaches compile workers that the user's code does not start.
"""

from __future__ import annotations

import importlib
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

FRAMEWORKS = ("tinygrad", "triton")


class _SwitchAfterImport:
    """Leaves the search to the other finders, and has the loader that they give import the adapter too."""

    def __init__(self) -> None:
        self.is_searching = False  # Python holds its import lock around find_spec

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in FRAMEWORKS or self.is_searching:
            return None
        self.is_searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.is_searching = False
        if spec and spec.loader and spec.origin:  # a bare folder of that name has no origin
            execute = spec.loader.exec_module

            def execute_and_switch(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:
                    importlib.import_module(f"wavec.{name}")

            spec.loader.exec_module = execute_and_switch  # type: ignore[method-assign]
        return spec


sys.meta_path.insert(0, _SwitchAfterImport())
