"""Symbol files that are large enough for neighbouring methods to share a section."""

from harness import NEWEST, parse_backtrace
from harness.sized import METHODS_PER_CLASS, chain

COUNT = 1100


def test_a_method_between_those_of_a_large_file_gets_its_name_and_so_do_they(debugger):
    launch = NEWEST.command(chain(COUNT))
    said = debugger.run(
        debugger.break_at("probe_stop"), debugger.start, "bt", "continue", "bt", launch=launch
    )
    links = [f"Class{index // METHODS_PER_CLASS}.Link{index}" for index in reversed(range(COUNT))]
    for text, innermost in [(said[2], ["Chain.Last"]), (said[4], ["Chain.Aside", "Chain.Last"])]:
        names = [frame.function for frame in parse_backtrace(text)]
        first = names.index(innermost[0])
        assert names[first : first + len(innermost) + COUNT] == innermost + links
