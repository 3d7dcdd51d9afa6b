"""Showing questions, and taking their answers."""

from __future__ import annotations

import sys
from collections.abc import Callable

import click

from dropload.cli.loading import show_outcome
from dropload.cli.terminal import printable
from dropload.errors import UsageError, counted
from dropload.operations.asking import OpenQuestion, question_of
from dropload.operations.feeds_file import told
from dropload.operations.holds import release_holds
from dropload.operations.settling import Settling
from dropload.questions import Answer

_MOST_EVIDENCE = 12  # lines


def settle(settling: Settling, number: int | None, recommended: bool, load_id: int | None, by_queue: bool) -> int:
    """Returns the exit code."""
    questions = _about(load_id, settling.questions())
    if number is not None:
        asked = _the_only(questions)
        if number > len(asked.question.answers):
            raise UsageError(f"The question has {counted(len(asked.question.answers), 'answer')}.")
        _show(settling, asked)
        _answer(settling, asked, asked.question.answers[number - 1], by_queue)
    else:
        choose = _recommended if recommended else _prompted if _has_a_terminal() else _listed
        _go_through(settling, questions, choose, load_id, by_queue)
    if by_queue:
        return int(any(not asked.question.recommended for asked in questions) and number is None)
    held = settling.held()
    for load in (load for load in held if not question_of(load)):
        click.echo(printable(f"No setting settles {load.delivery.path} (load {load.id}): {load.message}"))
    click.echo(f"Still held: {counted(len(held), 'file')}." if held else "No file is held.")
    return int(bool(held))


def _go_through(
    settling: Settling,
    questions: list[OpenQuestion],
    choose: Callable[[OpenQuestion], Answer | None],
    load_id: int | None,
    by_queue: bool,
) -> None:
    """An answer may settle other questions, and bring up new ones. None is put twice."""
    done: list[object] = []
    while asked := next((asked for asked in questions if _identity(asked) not in done), None):
        done.append(_identity(asked))
        _show(settling, asked)
        if answer := choose(asked):
            _answer(settling, asked, answer, by_queue)
            questions = _about(load_id, settling.questions())
        click.echo()


def _identity(asked: OpenQuestion) -> object:
    question = asked.question
    is_for_each_file = any(answer.for_file for answer in question.answers)
    return asked.feed, question.cause, question.answers, is_for_each_file and asked.first.id


def _about(load_id: int | None, questions: list[OpenQuestion]) -> list[OpenQuestion]:
    """With a load's id, its question only, and with that file as the first."""
    if load_id is None:
        return questions
    loads = [load for asked in questions for load in asked.waiting if load.id == load_id]
    return [OpenQuestion(question, [load]) for load in loads if (question := question_of(load))]


def _the_only(questions: list[OpenQuestion]) -> OpenQuestion:
    if not questions:
        raise UsageError("There is no such question. `dropload settle` lists them.")
    if len(questions) > 1:
        ids = ", ".join(str(asked.first.id) for asked in questions[:10])
        raise UsageError(f"{len(questions):,} questions are open. Say which with FEED, or with --load: {ids}.")
    return questions[0]


def _show(settling: Settling, asked: OpenQuestion) -> None:
    question, first = asked.question, asked.first
    click.secho(printable(f"{asked.feed}: {question.cause}"), bold=True)
    more = f", and {counted(len(asked.waiting) - 1, 'more file')}" if len(asked.waiting) > 1 else ""
    lines = [f"Held: {first.delivery.path} (load {first.id}){more}", first.message]
    lines += [f"  {line}" for line in question.evidence[:_MOST_EVIDENCE]]
    for number, answer in enumerate(question.answers, 1):
        lines.append(f"{number}. {answer.text}{' (recommended)' * (answer is question.recommended)}")
        if answer.writes:
            lines.append(f"   Sets: [feeds.{answer.feed or asked.feed}] {told(answer.settings)}".rstrip())
        lines.append(f"   {'The first file' if more else 'The file'}: {settling.effect(asked, answer)}")
    click.echo("\n".join(f"  {printable(line)}" for line in lines))


def _has_a_terminal() -> bool:
    return sys.stdin.isatty()


def _prompted(asked: OpenQuestion) -> Answer | None:
    answers = asked.question.answers
    number = click.prompt("Your answer, or 0 to leave it", type=click.IntRange(0, len(answers)), default=0)
    return answers[number - 1] if number else None


def _listed(asked: OpenQuestion) -> None:
    click.echo(f"  To answer: dropload settle --load {asked.first.id} --answer N")


def _recommended(asked: OpenQuestion) -> Answer | None:
    if not asked.question.recommended:
        click.echo("  Left held: only a person can answer this.")
        _listed(asked)
    return asked.question.recommended


def _answer(settling: Settling, asked: OpenQuestion, answer: Answer, by_queue: bool) -> None:
    if by_queue:
        settling.check_queue_takes(asked)
    if answer.writes:
        place = settling.write(asked, answer)
        click.echo(printable(f"Wrote {told(answer.settings) or f'[feeds.{answer.feed}]'} to {place}."))
    if answer.for_file == "give_up":
        staying = settling.give_up(asked)
        click.echo(printable(f"Gave up on {asked.first.delivery.path}. {staying}".strip()))
    elif answer.for_file == "accept":
        show_outcome(settling.accept(asked))
    if by_queue:
        for load in asked.waiting:  # also where the answer has changed no setting
            release_holds(settling.places.database, load.delivery.address)
        click.echo(f"Sent {counted(settling.queue_waiting(asked), 'file')} to the queue.")
        return
    for outcome in settling.load_waiting(asked):
        if outcome.status != "held":
            show_outcome(outcome)
