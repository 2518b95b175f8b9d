"""window.py COLUMNS COMMAND...: prints what the command writes to a terminal of that width.

With --widest, prints the width of the widest line of standard input instead.
"""

import contextlib
import fcntl
import os
import pty
import struct
import subprocess
import sys
import termios
import tty

from wcwidth import wcswidth

if sys.argv[1] == "--widest":
    sys.exit(print(max(wcswidth(line) for line in sys.stdin.buffer.read().decode().split("\n"))))

screen, terminal = pty.openpty()
tty.setraw(terminal)
fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, int(sys.argv[1]), 0, 0))
environment = {key: value for key, value in os.environ.items() if key != "COLUMNS"}
command = subprocess.Popen(sys.argv[2:], stdout=terminal, env=environment | {"TERM": "xterm"})
os.close(terminal)
with contextlib.suppress(OSError):  # how a terminal says that the writer has gone
    while data := os.read(screen, 65536):
        sys.stdout.buffer.write(data)
sys.exit(command.wait())
