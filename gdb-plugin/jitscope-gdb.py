"""Loads jitscope into GDB: `source` this file."""


def _load_jitscope() -> None:
    import os
    import sys

    if "jitscope" in sys.modules:
        return
    sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))
    try:
        import jitscope
    finally:
        del sys.path[0]
    # The build fills in the symbols that give a runtime away.
    exports = "@RUNTIME_EXPORTS@"
    jitscope.start(exports.split())


_load_jitscope()
del _load_jitscope
