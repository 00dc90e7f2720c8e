"""Damage that is aimed at the bytes that jitscope reads.

A site is a place in jitscope's code that reads memory, and so stands for one field of one of the runtime's
structures. Sites take turns, so a field that is read once is hit as often as one that is read all the time.
"""

import bisect
import itertools
from collections import defaultdict
from typing import NamedTuple

from harness.cores import PAGE

WORD = 8
STRUCTURE_LIMIT = 2048


class Read(NamedTuple):
    address: int
    size: int


class Saboteur:
    def __init__(self, core, log, chance):
        """`log` is what `mock_debugger --reads` wrote for the CoreFile `core`."""
        self.core, self.chance = core, chance
        sites = defaultdict(list)
        for site, address, size in (map(int, line.split()) for line in log.splitlines()):
            # The rest comes from mapped files.
            if core.holds(address, size):
                sites[site].append(Read(address, size))
        self.sites = list(sites.values())
        chance.shuffle(self.sites)
        self._turns = itertools.cycle(self.sites)

        self._holders = {}  # for each pointer that was followed, the first place that it was read from
        for reads in self.sites:
            for address, size in reads:
                if size == WORD and core.holds(pointer := core.integer(address, WORD), WORD):
                    self._holders.setdefault(pointer, address)
        self._pointers = sorted(self._holders)

    def damage(self, kind, site_count):
        """Damages the fields of the next sites in one of the KINDS of way, and says what it did."""
        return [kind(self, next(self._turns)) for _ in range(site_count)]

    def _some(self, reads):
        """One record of the site, a few, or all."""
        count = self.chance.choice([1, 1, 8, len(reads)])
        return self.chance.sample(reads, min(count, len(reads)))

    def _overwrite(self, reads, width, value_for):
        """Gives a field of some of the reads the value value_for(address, former value)."""
        size = reads[0].size
        width = size if size <= WORD else width
        # The start of a block is where its counts are.
        offset = self.chance.randrange(min(size, self.chance.choice([4 * WORD, size])) // width) * width
        done = []
        for read in self._some(reads):
            address = read.address + (offset if offset + width <= read.size else 0)
            if self.core.holds(address, width):
                value = value_for(address, self.core.integer(address, width)) % (1 << 8 * width)
                self.core.write(address, value.to_bytes(width, "little"))
                done.append(f"{address:#x}={value:#x}")
        return f"{len(done)} of {width} bytes: {' '.join(done[:4])}"

    def _structure_of(self, address):
        index = bisect.bisect_right(self._pointers, address) - 1
        is_inside = index >= 0 and address - self._pointers[index] < STRUCTURE_LIMIT
        return self._pointers[index] if is_inside else address

    def cycle(self, reads):
        """A field leads to itself, to its own structure, or to one that leads here."""
        steps = self.chance.choice([0, 1, 1, 1, 2, 2, 3, 4])

        def ancestor(address, _):
            for step in range(steps):
                address = self._structure_of(self._holders.get(address, address) if step else address)
            return address

        return self._overwrite(reads, WORD, ancestor)

    def huge_count(self, reads):
        """Just under a limit is worse than over it, so every power of two is tried, and its neighbours."""
        width = reads[0].size if reads[0].size <= WORD else self.chance.choice([1, 2, 4, 8])
        bits = self.chance.choice([8 * width, 8 * width - 1, self.chance.randint(4, min(8 * width, 36))])
        count = (1 << bits) - self.chance.choice([0, 1, 1, 2, WORD])
        is_added = self.chance.random() < 1 / 4  # a count may be the distance between two pointers
        return self._overwrite(reads, width, lambda _, former: count + former * is_added)

    def wild_pointer(self, reads):
        """To nowhere, to the end of memory, to another kind of structure, to a sibling, or a little aside."""
        chance, sibling = self.chance, self.chance.choice(reads)
        segment = chance.choice(self.core.segments)
        fixed = [0, 1, -WORD, chance.getrandbits(64), chance.getrandbits(47), segment.end - WORD]
        fixed += [chance.choice(self._pointers), self.core.integer(sibling.address, min(sibling.size, WORD))]
        value, step, bit = chance.choice(fixed), chance.choice([1, -WORD, WORD]), chance.randrange(32)
        ways = [lambda *_: value] * 3 + [lambda _, former: former + step, lambda _, former: former ^ 1 << bit]
        return self._overwrite(reads, WORD, chance.choice(ways))

    def missing_page(self, reads):
        """The core lacks it, or has zeros, ones or noise there."""
        page = self.chance.choice(reads).address // PAGE * PAGE
        filling = self.chance.choice(
            [None, None, None, bytes(PAGE), b"\xff" * PAGE, self.chance.randbytes(PAGE)]
        )
        if filling:
            self.core.write(page, filling)
        else:
            self.core.drop_page(page)
        return f"page {page:#x}: {filling[:4].hex() if filling else 'dropped'}"

    KINDS = (cycle, huge_count, wild_pointer, missing_page)
