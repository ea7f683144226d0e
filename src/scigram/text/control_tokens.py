"""Escaping of text that a tokenizer or trainer would parse as a control token."""

import re

# The tokenizer is unknown, so this matches the forms that control tokens take in open models.
# Only the first character is consumed, so nested tokens such as "<<SYS>>" all match.
_TOKEN_START = re.compile(
    r"""<(?= [|｜]                                      # <|im_end|>
           | \w+\|>                                     # <turn|>
           | /?[a-z]+[_-][\w-]+>                        # <end_of_turn>, <global-img>
           | /?(?:s|bos|eos|pad|unk|mask|sop|eop|image|img|video|audio|think|unused\d+)>
           | </?SYS>> )
      | \[(?= /?(?-i:INST|IMG|THINK|ARGS|CLS|SEP|PAD|UNK|g?MASK|[A-Z]+_[A-Z_]+)\] )
      | \{(?= \{(?:image|video|audio)\}\} )             # LLaMA-Factory's media placeholders
    """,
    re.VERBOSE | re.IGNORECASE,
)


def escape_control_tokens(text: str, separator: str = " ") -> str:
    """Return `text` with `separator` inserted after the first character of each control token.

    Neither trainers nor model servers have an escape syntax for these tokens.
    """
    if "<" not in text and "[" not in text and "{" not in text:  # much faster than the pattern
        return text
    return _TOKEN_START.sub(lambda match: match[0] + separator, text)
