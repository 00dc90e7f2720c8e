"""Programs of any size. They are compiled against Mono's library, and then run on both runtimes."""

from .compilers import build_once, compile_csharp
from .mono import DEBIAN_MONO, MONO_PROGRAMS
from .places import PROGRAMS

METHODS_PER_CLASS = 100

_CHAIN_START = """
static class Chain
{
    static void Main()
    {
        var thread = new System.Threading.Thread(() => Class0.Link0("", 0), 64 << 20);
        thread.Start();
        thread.Join();
        Probe.Stop();
    }

    public static void Aside(bool stops) { if (stops) Probe.Stop(); }
    public static int Last(string note, int total) { Probe.Stop(); Aside(true); return total; }
"""


def _compile(source, **options):
    corlib = DEBIAN_MONO.mcs.with_name("mscorlib.dll")
    reference = build_once(corlib.name, [], [corlib], lambda path: path.symlink_to(corlib)).parent
    return compile_csharp(source, MONO_PROGRAMS / "Probe.cs", against=reference, **options)


def sized():
    """Sized.cs, which takes its size as arguments."""
    return _compile(PROGRAMS / "Sized.cs")


def chain(count):
    """A program in which `count` methods, Class0.Link0 and so on, each call the next.

    It stops three times: in Chain.Last at the end of the chain; one call deeper in Chain.Aside, which was
    compiled half-way along; and in Main.
    """
    names = [f"Class{index // METHODS_PER_CLASS}.Link{index}" for index in range(count)]
    lines = [_CHAIN_START]
    for index, callee in enumerate([*names[1:], "Chain.Last"]):
        if index % METHODS_PER_CLASS == 0:
            lines.append(f"}} static class Class{index // METHODS_PER_CLASS} {{")
        aside = "Chain.Aside(false); " if index == count // 2 else ""
        lines.append(
            f"public static int Link{index}(string note, int total)"
            f" {{ {aside}return {callee}(note, total + {index}) + note.Length; }}"
        )
    text = "\n".join([*lines, "}\n"])
    source = build_once("Chain.cs", [], [text], lambda path: path.write_text(text))
    # Without optimization, neither runtime inlines.
    return _compile(source, optimize=False)
