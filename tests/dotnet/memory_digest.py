"""usage: memory_digest.py PID

Prints the permissions and a checksum of each readable mapping of a stopped process.
"""

import sys
import zlib

# Debuggers put a breakpoint of their own in the loader, and the kernel's pages change by themselves.
IGNORED = ("ld-linux", "[v")


def main(pid):
    with open(f"/proc/{pid}/maps") as maps, open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for line in maps:
            span, permissions = line.split()[:2]
            if permissions[0] == "r" and not any(name in line for name in IGNORED):
                start, end = (int(address, 16) for address in span.split("-"))
                memory.seek(start)
                print(f"{span}:{permissions}:{zlib.crc32(memory.read(end - start)):08x}")


if __name__ == "__main__":
    main(sys.argv[1])
