"""Match an answer's text to options, for benchmark files and for model responses."""

from collections.abc import Callable, Sequence


def find_matching_options(
    text: str, options: Sequence[str], normalize: Callable[[str], str]
) -> list[int]:
    """Return the indexes of the options equal to `text` or, if none is, equal after `normalize`.

    Exact matches take precedence, as options may differ only in case: the genotypes Tt and tt.
    """
    exact_indexes = [index for index, option in enumerate(options) if option == text]
    if exact_indexes:
        return exact_indexes
    return [index for index, option in enumerate(options) if normalize(option) == normalize(text)]
