"""Damage to the runtime's own tables in a real core gives an answer or a cause: no crash, and no hang."""

import itertools
import random
import re
import shutil

import pytest

from core_damage import Saboteur
from damage_scenes import SAMPLE, SCENES
from damaged_runs import Subject
from harness import DEBUGGERS, SCALE, jitscope

WAYS = len(Saboteur.KINDS) * SCALE
SITES_AT_ONCE = [1, 4, 8, 16] if SCALE > 1 else [8]
CHOSEN_SCENES = SCENES if SCALE > 1 else SAMPLE
# One for each debugger.
VALUE_SCENES = [scene for scene in SCENES if re.fullmatch(r"(net(8|9|10)|mono.*)-values", scene.name)]


def try_damage(scene, subject, ways, look, folder):
    """Calls look(way) with the core damaged in each way in turn. A core on which it fails is kept."""
    chance = random.Random(ways)
    saboteur = Saboteur(subject.core, subject.reads(), chance)
    assert len(saboteur.sites) >= scene.least_sites
    print(f"{len(saboteur.sites)} sites")
    for way, kind in zip(range(ways), itertools.cycle(Saboteur.KINDS)):
        done = saboteur.damage(kind, chance.choice(SITES_AT_ONCE))
        try:
            yield look(way)
        except AssertionError as failure:
            kept = shutil.move(subject.core.path, folder)
            raise AssertionError(f"{kept} has {kind.__name__}: {done}") from failure
        subject.core.restore()


@pytest.mark.parametrize("scene", CHOSEN_SCENES, ids=str)
def test_every_command(scene, tmp_path):
    def wants_json(way):
        return (way + way // len(Saboteur.KINDS)) % 2

    with scene.start() as process:
        subject = Subject(scene, process)
        whole = [subject.run_all(as_json, is_whole=True) for as_json in (False, True)]
        answers = try_damage(scene, subject, WAYS, lambda way: subject.run_all(wants_json(way)), tmp_path)
        changed = sum(answer not in whole for answer in answers)
    assert changed >= WAYS / 4, "the damage missed"
    print(f"{changed} of {WAYS} ways changed the output")


def test_no_command_is_left_out():
    names = re.findall(r"^  (\w+) ", jitscope("help").stdout, re.M)
    # `registers` is for IA-64 alone, and `serve` too.
    takers = {name for name in names if "--core" in jitscope("help", name).stdout} - {"registers", "serve"}
    assert takers == {command[0] for command in Subject.commands_for(SCENES[0], "", "")}


@pytest.mark.parametrize(("scene", "debugger"), [*zip(VALUE_SCENES, DEBUGGERS)], ids=str)
def test_in_a_debugger(scene, debugger, tmp_path):
    with scene.start() as process:
        subject = Subject(scene, process)

        def look(_=None):
            return subject.debug(debugger, process.command[0])

        whole = look()
        assert '"héllo"' in whole and "Shop.Node" in whole
        # More ways follow until one shows, so that a miss by chance does not fail the test.
        changes = (answer != whole for answer in try_damage(scene, subject, 16 + SCALE, look, tmp_path))
        assert sum(itertools.islice(changes, 1 + SCALE)) or any(changes), "the damage missed"
