"""Who is left out of which build."""

from collections.abc import Callable, Iterator

from scripts.everyday.material import Corpus

# Each calibration fold leaves out these sets whole, and half of the people of the other two, which
# hold the only real falls, swipes and near misses. The halves go by eights, so that each has falls.
_LEFT_OUT = ("kard", "uiprmd"), ("mhad", "precog", "cmu")
_HALVED = "smartfall", "msrc12"


def is_test_person(name: str, person: str) -> bool:
    """They have no part in tuning. Figures on them come from a build that left them out."""
    if name in ("smartfall", "msrc12", "uiprmd"):
        return int(person) % 4 == 3
    return (name == "mhad" and int(person) > 7) or (name == "precog" and int(person) % 2 == 0)


def _divided(corpus: Corpus, left_out: Callable[[str, str], bool]) -> tuple[Corpus, Corpus]:
    def part(out: bool) -> Corpus:
        found = {n: [e for e in some if left_out(n, e.person) == out] for n, some in corpus.items()}
        return {name: some for name, some in found.items() if some}

    return part(False), part(True)


def development(corpus: Corpus) -> Corpus:
    return _divided(corpus, is_test_person)[0]


def folds(corpus: Corpus) -> Iterator[tuple[Corpus, Corpus]]:
    """What each fold is trained on, and what it is tried on. No test person is in either."""
    for fold, names in enumerate(_LEFT_OUT):
        yield _divided(
            development(corpus),
            lambda name, person, fold=fold, names=names: (
                name in names or (name in _HALVED and int(person) // 8 % 2 == fold)
            ),
        )
