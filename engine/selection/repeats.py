"""Fitting the further models of a comparison, and all the models again on further splits."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from engine.monitor import Monitor
from engine.selection.comparison import Contender, Entry, SplitScore, entries_of, split_score
from engine.selection.result import ModelSelection
from engine.selection.splits import TrainTestSplit


def with_further_fits(
    selection: ModelSelection,
    repeats: int,
    later_split: Callable[[int], TrainTestSplit],
    monitor: Monitor,
) -> ModelSelection:
    """Return `selection` with its further contenders fitted, and with the scores of `repeats` splits in all.

    `later_split` makes each further split from its number, counting from 1. The monitor's key names the
    first split, and the monitor is offered the comparison so far.
    """
    targets = range(len(selection.targets))
    against = selection.contenders
    current = selection

    def offer(draft: str) -> None:
        monitor.estimate(lambda: replace(current, pending=draft))

    for done, contender in enumerate(against):
        offer(f"without {contender.name}" + (" and those after it" if done + 1 < len(against) else ""))
        part = monitor.part(0, repeats).part(done, len(against), stage=f"fitting {contender.name}")
        part.progress(0)
        entries = _cached_entries(contender, selection, part)
        current = replace(current, against=(*current.against, entries))

    def later_scores() -> tuple[Sequence[SplitScore], ...]:
        nonlocal current
        contenders = [selection.candidates, *against]
        for repeat in range(1, repeats):
            offer(f"from {repeat} of {repeats} splits")
            seed = selection.seed + repeat
            split = later_split(repeat)
            part = monitor.part(repeat, repeats, stage=f"split {repeat + 1} of {repeats}").uncached()
            entries: list[list[Entry]] = [[] for _ in targets]
            for done, contender in enumerate(contenders):
                subtask = part.part(done, len(contenders))
                subtask.progress(0)
                for target, new in enumerate(entries_of(contender, split, seed, subtask)):
                    entries[target] += new
            scores = [split_score(entries[target], split, target) for target in targets]
            current = replace(current, later=(*current.later, scores))
        return current.later

    if repeats > 1:
        key = ("later splits", selection.candidates, tuple(against), repeats)
        current = replace(current, later=monitor.cached(key, later_scores))
    return current


def _cached_entries(contender: Contender, selection: ModelSelection, monitor: Monitor) -> list[list[Entry]]:
    return monitor.cached(
        ("entries", contender), lambda: entries_of(contender, selection.split, selection.seed, monitor)
    )
