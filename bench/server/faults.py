"""Made-up faults, whose words and projects are as uneven as real ones, and questions about them."""

import itertools
import random
from urllib.parse import urlencode

from bundles import OLD_LINE, Draft

SYLLABLES = [a + b for a in "bdfgklmnprst" for b in "aeiou"]
WORDS = ["".join(parts) for parts in itertools.product(SYLLABLES, repeat=3)][::7]
WORD_ODDS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
PROJECTS = 2000
KINDS = {"signal": 30, "sanitizer": 15, "assertion": 20, "exception": 25, "exit": 7, "output": 2,
         "hang": 1}
LANGUAGES = {"c": 40, "c++": 25, "python": 20, "java": 12, "rust": 2, "go": 1}


class Chance(random.Random):
    def words(self, count: int) -> list[str]:
        """By Zipf's law."""
        return self.choices(WORDS, cum_weights=WORD_ODDS, k=count)

    def one_of(self, odds: dict[str, int]) -> str:
        return self.choices(list(odds), list(odds.values()))[0]

    def project(self) -> str:
        return f"project-{int(PROJECTS ** self.random())}"

    def code(self, lines: int) -> str:
        return "".join('    int {} = {}_{}({}, "{}", 16); /* {} */\n'.format(*self.words(6))
                       for _ in range(lines))


def fault(number: int) -> Draft:
    """A source of 120 lines, with two frames in it, a fix of up to 8 lines and 60 words of log."""
    chance = Chance(number)
    return Draft("_".join(chance.words(2)), chance.project(), chance.one_of(KINDS),
                 chance.one_of(LANGUAGES), chance.words(1)[0] + ".c",
                 source=f"{chance.code(60)}{OLD_LINE}\n{chance.code(59)}",
                 new_line=chance.code(chance.randint(1, 8)).rstrip(),
                 errors=f"{number} " + " ".join(chance.words(60)), data=chance.randbytes(200),
                 builds=int(30 ** chance.random()), seconds=int(10 ** chance.uniform(1, 6)))


def search(chance: Chance) -> str:
    """A query of one or two words, and each filter in one of three."""
    filters = {"project": chance.project(), "kind": chance.choice(list(KINDS)),
               "language": chance.choice(list(LANGUAGES))}
    chosen = {name: value for name, value in filters.items() if chance.random() < 1 / 3}
    return urlencode({"q": " ".join(chance.words(chance.randint(1, 2))), **chosen})
