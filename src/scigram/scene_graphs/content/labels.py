"""The random labels of one practice diagram."""

from random import Random

from scigram.scene_graphs.content.vocabulary import MAX_LABEL_LENGTH, Vocabulary
from scigram.scene_graphs.content.words import create_nonsense_word, load_words
from scigram.text.stems import extract_content_stems

LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"  # I and O resemble digits
STYLE_WEIGHTS = {
    "terms": 60,
    "phrases": 15,
    "nonsense": 10,
    "letters": 7,
    "numbered": 5,
    "numbers": 3,
}
CASE_WEIGHTS = {"original": 35, "sentence": 40, "title": 17, "upper": 8}
ATTEMPTS_PER_SOURCE = 12


def choose_weighted[Key](random: Random, weights: dict[Key, int]) -> Key:
    """Return a key of `weights`, with a probability that is proportional to its value."""
    return random.choices(list(weights), list(weights.values()))[0]


def apply_case(text: str, case: str) -> str:
    """Return `text` in `case`, one of CASE_WEIGHTS. Only "upper" changes words like "mRNA"."""
    if case == "upper":
        return text.upper()
    words = text.split(" ")
    capitalized_count = {"original": 0, "sentence": 1, "title": len(words)}[case]
    for index, word in enumerate(words[:capitalized_count]):
        if word.islower():
            words[index] = word[0].upper() + word[1:]
    return " ".join(words)


class LabelSampler:
    """Samples labels in one case. No word label contains another, or has the same stems."""

    def __init__(self, vocabulary: Vocabulary, random: Random) -> None:
        self.vocabulary, self.random = vocabulary, random
        self.case = choose_weighted(random, CASE_WEIGHTS)
        self.used: list[str] = []

    def sample_labels(self, count: int, allow_numbers: bool = True) -> tuple[str, ...]:
        """Return `count` labels of one random style, in random order."""
        style = choose_weighted(self.random, STYLE_WEIGHTS)
        if self.vocabulary.held_out:
            style = "phrases" if style == "phrases" else "terms"
        if style == "letters":
            return tuple(self.random.sample(self.random.choice((LETTERS[:count], LETTERS)), count))
        if style == "numbers" and allow_numbers:
            return tuple(map(str, self._sample_numbers(count)))
        if style == "numbered":
            noun = self.random.choice(load_words()["numbered"])
            return tuple(f"{noun} {number}" for number in self._sample_numbers(count))
        max_length = MAX_LABEL_LENGTH if count <= 6 else 18
        return self.sample_words(count, max_length, style)

    def sample_words(self, count: int, max_length: int, style: str = "terms") -> tuple[str, ...]:
        """Return `count` terms, phrases or nonsense words, in random order."""
        words = [self._sample_word(max_length, style) for _ in range(count)]
        self.random.shuffle(words)
        return tuple(apply_case(word, self.case) for word in words)

    def exclude_text(self, text: str) -> None:
        """Keep later labels distinct from `text`, which is elsewhere in the diagram."""
        if text:
            self.used.append(text.lower())

    def _sample_numbers(self, count: int) -> list[int]:
        """Return numbers with equally many digits, so that none contains another."""
        is_consecutive = count < 10 and self.random.random() < 0.7
        return self.random.sample(range(1, count + 1) if is_consecutive else range(10, 100), count)

    def _sample_word(self, max_length: int, style: str) -> str:
        vocabulary = self.vocabulary
        sources = [] if style == "nonsense" else [vocabulary.terms, vocabulary.fallback_terms]
        is_phrase = style == "phrases" and self.random.random() < 0.7
        if is_phrase:
            sources.insert(0, vocabulary.phrases)
        for source in filter(None, sources):
            for _ in range(ATTEMPTS_PER_SOURCE):
                word = self.random.choice(source)
                if is_phrase and vocabulary.held_out:  # its terms are single words
                    word = " ".join(self.random.sample(source, min(2, len(source))))
                if len(word) <= max_length and self._reserve_distinct_word(word):
                    return word
        while True:
            word = create_nonsense_word(self.random, vocabulary.held_out)
            if self._reserve_distinct_word(word):
                return word

    def _reserve_distinct_word(self, word: str) -> bool:
        word = word.lower()
        stems = extract_content_stems(word)
        for other in self.used:
            if word in other or other in word or stems == extract_content_stems(other):
                return False
        self.used.append(word)
        return True
