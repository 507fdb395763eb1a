"""The `evoteam` command."""

import sys

from . import _native
from ._errors import Error, InputError


def main() -> int:
    try:
        return _native.main(["evoteam", *sys.argv[1:]])
    except Error as refusal:
        # The command has printed it. Only an exception of the world's own code goes on, to show its traceback.
        return 2 if isinstance(refusal, InputError) else 1


if __name__ == "__main__":
    sys.exit(main())
