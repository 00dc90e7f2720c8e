"""Generated C# programs that differ by one line in some of their methods. Mono's compiler accepts them."""

import random

FIELDS = 6
PRELUDE = """using System;
using System.Runtime.CompilerServices;
static class Data {
"""


def _two(generator, choices):
    return generator.sample(list(choices), 2)


def _neighbours(generator, bits):
    number = generator.getrandbits(bits) | 1 << bits - 1 | 1
    return number, number ^ 1 << generator.randrange(1, bits - 1)


def _switch(order):
    cases = " ".join(f"case {label}: x = Data.Call{call}(x); break;" for call, label in enumerate(order))
    return f"switch (x & 7) {{ {cases} }}"


def _swapped_cases(generator):
    order = generator.sample(range(FIELDS), FIELDS)
    edited = order.copy()
    first, second = _two(generator, range(FIELDS))
    edited[first], edited[second] = order[second], order[first]
    return _switch(order), _switch(edited)


def _text(generator, length):
    text = "".join(generator.choices("abcdé", k=length))
    return text + "x", text + "y"


# For each kind of edit, a line and what gives the two things to put in it.
EDITS = {
    "Small": ("x += {};", lambda g: _two(g, range(2, 100))),
    "Large": ("x *= {};", lambda g: _neighbours(g, 28)),
    "Wide": ("Data.Long ^= {}L;", lambda g: _neighbours(g, g.choice([40, 46, 62]))),
    "Double": ("Data.Double *= {};", lambda g: [f"1.{number}" for number in _neighbours(g, 40)]),
    "Single": ("Data.Single += {}f;", lambda g: [f"1.{number}" for number in _neighbours(g, 16)]),
    "Callee": ("x = Data.Call{}(x);", lambda g: _two(g, range(FIELDS))),
    "Overload": ("Data.Take(({})x);", lambda g: _two(g, ["int", "uint"])),
    "Generic": ("x += Data.Of<{}>();", lambda g: _two(g, ["int", "long", "byte", "Kind0", "Kind1"])),
    "Uncalled": ("if (x == 77777) x = Data.Never{}(x);", lambda g: _two(g, range(FIELDS))),
    "String": ('Data.Keep("{}");', lambda g: _text(g, g.choice([1, 20, 700]))),
    "Message": ('if (x == 77777) throw new Exception("{}");', lambda g: _text(g, 8)),
    "Type": ("Data.Keep(new Kind{}());", lambda g: _two(g, range(FIELDS))),
    "Array": ("Data.Keep(new Kind{}[x & 3]);", lambda g: _two(g, range(FIELDS))),
    "Cast": ("if (Data.Object0 is Kind{}) x++;", lambda g: _two(g, range(FIELDS))),
    "Typeof": ("Data.Keep(typeof(Kind{}));", lambda g: _two(g, range(FIELDS))),
    "Static": ("x += Data.Int{};", lambda g: _two(g, range(FIELDS))),
    "StaticObject": ("Data.Keep(Data.Object{});", lambda g: _two(g, range(FIELDS))),
    "ThreadStatic": ("x += Data.Local{};", lambda g: _two(g, range(FIELDS))),
    "Operator": ("x = x {} Data.Int0;", lambda g: _two(g, ["+", "-", "*", "/", "&", "|", "^", "<<", ">>"])),
    "Comparison": ("if (x {} Data.Int1) x = Data.Call0(x);", lambda g: _two(g, ["<", "<=", ">", "==", "!="])),
    "Switch": ("{}", _swapped_cases),
}


def _support():
    keep = "[MethodImpl(MethodImplOptions.NoInlining)] public static"
    lines = ["public static long Long; public static double Double; public static float Single;"]
    lines += [f"{keep} void Keep(object kept) {{ Object5 = kept; }}", f"{keep} int Of<T>() {{ return 1; }}"]
    lines += [f"{keep} void Take({kind} value) {{ }}" for kind in ("int", "uint")]
    for index in range(FIELDS):
        lines.append(f"public static int Int{index}; public static object Object{index};")
        lines.append(f"[ThreadStatic] public static int Local{index};")
        lines += [f"{keep} int {name}{index}(int x) {{ return x + {index}; }}" for name in ("Call", "Never")]
    return [*lines, "}", *(f"class Kind{index} {{ }}" for index in range(FIELDS))]


def generate(seed, rounds):
    """Gives two programs, and the names of the methods that were edited and of those that were not."""
    generator = random.Random(seed)
    programs, names = ([], []), {True: set(), False: set()}

    def line(kind):
        template, choose = EDITS[kind]
        return [template.format(choice) for choice in choose(generator)]

    for index in range(2 * rounds):
        for kind in EDITS:
            is_edited = index % 2 == 0
            name = f"{kind}{index}"
            names[is_edited].add(f"Mutants.{name}")
            before, after = (line(generator.choice(list(EDITS)))[0] for _ in range(2))
            versions = line(kind)
            for side, program in enumerate(programs):
                program.append(f"[MethodImpl(MethodImplOptions.NoInlining)] static int {name}(int x) {{")
                program.append(f"{before}\nx = Data.Call1(x);\n{versions[side and is_edited]}")
                program.append(f"x = Data.Call2(x);\n{after}\nreturn x; }}")

    # Whatever an edit may call is compiled on both sides first.
    warm_up = [f"Data.Call{index}(Data.Local0); Data.Keep(new Kind{index}());" for index in range(FIELDS)]
    warm_up += ["Data.Int0 = 3; Data.Take(1); Data.Take(1u);"]
    calls = [f"{name}(1);" for name in sorted(names[True] | names[False])]
    main = ["static void Main() { WarmUp();", *calls, "}", "static void WarmUp() {", *warm_up, "}"]
    sources = [
        "\n".join([PRELUDE, *_support(), "static class Mutants {", *body, *main, "}"]) for body in programs
    ]
    return sources, names[True], names[False]
