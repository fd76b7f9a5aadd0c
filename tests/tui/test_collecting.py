import gc
import weakref
from contextlib import closing

from rubricate.fixes.failures import Failures
from rubricate.project.project import Project
from rubricate.tui import collecting


class Loop:
    def __init__(self):
        self.itself = self


def test_old_garbage_waits_for_an_idle_moment():
    usual, loop = gc.get_threshold(), Loop()
    held = weakref.ref(loop)
    with collecting.only_when_idle():
        for _ in range(300):
            gc.collect(1)
        del loop
        [Loop() for _ in range(10 * usual[0])]
        collector = collecting.IdleCollector()
        collector.collect_if_idle()
        assert held() is not None
        collector.last_input -= 60
        collector.collect_if_idle()
        assert held() is None
    assert gc.get_threshold() == usual


def test_a_sessions_misses_are_freed_without_a_collection(graded):
    with closing(Project()) as project:
        failures = Failures(project.db.reader, project.session().info)
        assert list(failures)
        held = weakref.ref(failures)
        del failures
        assert held() is None
