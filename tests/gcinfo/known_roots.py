"""What `gcinfo --json` must say of Roots.cs."""

from pathlib import Path

from harness import PROGRAMS, compile_csharp, source_line

SOURCE = Path(__file__).with_name("Roots.cs")


def frames_in(report, function):
    return [
        frame for thread in report["threads"] for frame in thread["frames"] if frame["function"] == function
    ]


def named(roots):
    return {root["variable"]: root for root in roots}


def summary(root):
    found = root["object"]
    return found and (found["type"], found["length"], found["text"])


def check_objects(report):
    (post,) = frames_in(report, "Shop.Roots.Post")
    assert (post["position"], post["tier"], post["line"]) == (
        "safepoint",
        "Optimized",
        source_line(SOURCE, "post"),
    )
    roots = named(post["roots"])
    assert {name: summary(root) for name, root in roots.items()} == {
        "title": ("string", 9, "Invoice 7"),
        "amounts": ("int[]", 3, None),
        "total": ("Shop.Ledger<int>", None, None),
    }
    assert roots["total"]["interior"]
    assert int(roots["total"]["value"], 16) == int(roots["total"]["object"]["address"], 16) + 8

    (objects,) = frames_in(report, "Shop.Roots.Objects")
    roots = named(objects["roots"])
    assert ("string", 6, "frozen") in map(summary, objects["roots"])
    assert ("string", 500, "x" * 80) in map(summary, objects["roots"])
    assert summary(roots["grid"]) == ("double[,]", 6, None)
    assert summary(roots["deep"]) == ("byte[]", 200_000, None)
    assert summary(roots["names"]) == ("System.Collections.Generic.List<string>", None, None)
    assert (roots["nothing"]["points_to"], roots["onStack"]["points_to"]) == ("null", "stack")
    assert [summary(root) for root in objects["roots"] if root["pinned"]] == [("byte[]", 24, None)]
    assert report["bad_roots"] == 0


def roots_program():
    return compile_csharp(SOURCE, PROGRAMS / "Probe.cs")
