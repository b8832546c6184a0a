"""Check learning bounds against exact enumeration.

`__init__.pyi` lists the public names. Each loads on first use, so that a program pays only for what it calls.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
