"""What all tests of the package need."""

import signal

# A shell's background job ignores Ctrl-C, and so would its children. The tests that press it would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)
