"""Where a note starts to say something, below its fields, badges and table of contents."""

import re
import textwrap
from collections.abc import Iterable

from kb.parse import outline, sentences, status
from kb.parse.outline import Block
from kb.text.words import Vocabulary

# `**Date:** x`, `Author: x` or Logseq's `type:: x`
_FIELD = re.compile(
    r"[^\w`\[\n]{0,6}(?P<name>[^\W\d][\w /-]{0,30}?)"
    r"[*_]{0,2}(?:::?(?=[*_\s]|$)|：)[*_]{0,2}[ \t]*"
)
_NO_WORDS = re.compile(
    r"!?\[\[[^\[\]]{0,300}\]\]|!?\[(?:[^\[\]]|\[[^\[\]]{0,300}\]){0,300}\]\([^()]{0,500}\)"
    r"|<[^<>]{0,300}>|(?<!\S)#[\w/-]+|https?://\S+|\[[ xX]\]|\[![\w-]+\].*|\[TOC\]"
)
_LATER_REMARK = re.compile(r"(?i)\W{0,4}(?:\d[\d-]{3,9} update|update\W{1,4}\d{4})\b")
_WORD = re.compile(r"[\u3040-\ud7ff]|[^\W\d_]{2,}")
_FEWEST_WORDS_AFTER_A_LABEL = 6
_LONGEST_LINE = 1000  # that is looked at


def of_blocks(blocks: Iterable[Block], vocabulary: Vocabulary) -> str:
    """The Markdown of the first paragraph with a real sentence, from that sentence on."""
    for block in blocks:
        is_remark = status.is_banner(block.content) or _LATER_REMARK.match(block.content)
        if block.kind == "paragraph" and not is_remark:
            lines = block.content.split("\n")
            for index, line in enumerate(lines):
                goes_on = index > 0 and line[:1].islower() and not _FIELD.match(line)
                if not goes_on and _says_something(line[:_LONGEST_LINE], vocabulary):
                    return "\n".join([_without_label(line, vocabulary), *lines[index + 1 :]])
    return ""


def of_markdown(text: str, vocabulary: Vocabulary) -> str:
    return of_blocks(outline.read(textwrap.dedent(text), {}), vocabulary)


def first_sentence(summary: str) -> str:
    """One that announces a list or code ends in `…`."""
    sentence = sentences.first(summary)
    return sentence[:-1] + "…" if sentence.endswith(":") else sentence


def _says_something(line: str, vocabulary: Vocabulary) -> bool:
    field = _FIELD.match(line)
    if not field:
        return bool(_WORD.search(_NO_WORDS.sub("", line)))
    marker = vocabulary.marker(field["name"])
    if marker and marker.kind == "fact":
        return False
    words = len(_WORD.findall(_NO_WORDS.sub("", line[field.end() :])))
    is_sentence = line.rstrip("*_ ").endswith((".", "!", "?", "。"))
    if marker and marker.kind != "aside":
        return words > 0
    return words >= _FEWEST_WORDS_AFTER_A_LABEL and (is_sentence or "|" not in line)


def _without_label(line: str, vocabulary: Vocabulary) -> str:
    """A label that kb knows, such as `**Problem:**`, adds nothing to a summary."""
    field = _FIELD.match(line)
    is_whole = field and field[0].count("*") in (0, 4) and vocabulary.marker(field["name"])
    return line[field.end() :] if field and is_whole else line
