import asyncio
from contextlib import closing

from rubricate.core.messages import text_parts
from rubricate.core.records import Answer, Status
from rubricate.project.project import Project
from rubricate.runs import runner as runners
from rubricate.store import results


async def test_each_save_gets_its_own_result_and_a_cancelled_one_is_still_stored(graded):
    def answer_to(result):
        return Answer(turn=0, status=Status.COMPLETE, parts=text_parts(f"New for {result.id}"))

    async def save_both(runner):
        tasks = [asyncio.create_task(runner.save(each, [answer_to(each)])) for each in both]
        await asyncio.sleep(0)
        tasks[0].cancel()
        return await tasks[1]

    with closing(Project()) as project:
        session = project.session()
        both = [each.result for each in results.each(project.db.reader, session.id)][:2]
        second = await session.call(save_both)
        stored = [session.verdicts.result(each.id).turns[0].answer.text for each in both]
    assert stored == [f"New for {each.id}" for each in both]
    assert second.turns[0].answer.text == stored[1]


async def test_closing_waits_for_a_save_that_is_still_gathering(graded, monkeypatch):
    monkeypatch.setattr(runners, "_MANY_SAVES", 1)
    monkeypatch.setattr(runners, "_GATHERING_SECONDS", 0.3)
    answer, handed_over = Answer(turn=0, status=Status.COMPLETE), asyncio.Event()

    async def job(runner):
        async with runner.working_on(first.id), runner.working_on(second.id):
            handed_over.set()
            await runner.save(first, [answer])

    with closing(Project()) as project:
        session = project.session()
        first, second = (each.result for each in results.each(project.db.reader, session.id))
        session.start(job)
        await handed_over.wait()
        await asyncio.sleep(0.01)
        await session.aclose()
        assert session.verdicts.result(first.id).result.answers[-1].id == answer.id
