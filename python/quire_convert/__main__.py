"""`python -m quire_convert` is the `quire` command that the package carries."""

import os
import sys

from ._child import program

os.execv(program(), ["quire", *sys.argv[1:]])
