"""A table as LaTeX that needs only the booktabs package, and compiles with pdflatex."""

import re
import textwrap
import unicodedata

from netduel.analysis.report.formats import as_text
from netduel.analysis.report.parts import Table

MOST_ROWS = 40
"""A longer table is cut into several, each of which fits on a page."""
_MOST_LETTERS = 400
_NUMBER = re.compile(r"(at (least|most) |< )?[−-]?[\d.]+( [±\[(].*)?|undefined|")
_OPERATORS = {"±": "pm", "×": "times", "·": "cdot", "≤": "leq", "≥": "geq", "≈": "approx"}
_OPERATORS |= {"≠": "neq", "→": "to", "∞": "infty", "µ": "mu", "ϵ": "epsilon"}


def _greek_name(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1]
    return name.capitalize() if letter.isupper() else name.lower()


_SIGNS = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},  # after a row's end, these would be arguments
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": "$<$", ">": "$>$", "|": r"\textbar{}", '"': "''", "−": "$-$", "°": r"$^\circ$"},
    **{"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", "…": r"\dots{}"},
    **{"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}"},
    **{"²": "$^2$", "³": "$^3$", "ε": r"$\varepsilon$", "λ": r"$\lambda$", "Λ": r"$\Lambda$"},
    **{sign: f"$\\{name}$" for sign, name in _OPERATORS.items()},
    **{letter: f"$\\{_greek_name(letter)}$" for letter in "αβγδζηθικμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ"},
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_UNICODE = r"""% XeLaTeX and LuaLaTeX print these characters, and pdflatex prints their codes.
\providecommand{\unicodeor}[2]{\ifdefined\Umathchar#1\else#2\fi}%"""


def _character(character: str) -> str:
    if character in _SIGNS or character.isascii():
        return _SIGNS.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return rf"\unicodeor{{{character}}}{{[U+{ord(character):04X}]}}"


def escaped(text: str) -> str:
    """LaTeX that prints this text as it is."""
    text = "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", text))
    text = text if len(text) <= _MOST_LETTERS else text[:_MOST_LETTERS] + "…"
    return "".join(map(_character, text.replace("--", "-\0-"))).replace("\0", "{}")


def to_latex(table: Table) -> str:
    """A tabular, with the caption as a comment."""
    headers, rows = [*table.for_people.columns], as_text(table.for_people)
    kinds = [_column([row[index] for row in rows]) for index in range(len(headers))]
    head = " & ".join(_header(name, kind) for name, kind in zip(headers, kinds, strict=True))
    body = [
        " & ".join(
            rf"\textbf{{{escaped(cell)}}}" if (index, name) in table.bold else escaped(cell)
            for name, cell in zip(headers, row, strict=True)
        )
        + r" \\"
        for index, row in enumerate(rows)
    ]
    opening = [rf"\begin{{tabular}}{{{''.join(kinds)}}}", r"\toprule", head + r" \\", r"\midrule"]
    parts = (
        "\n".join([*opening, *body[start : start + MOST_ROWS], r"\bottomrule", r"\end{tabular}"])
        for start in range(0, len(body), MOST_ROWS)
    )
    text = "\n\n".join(parts)
    notes = [f"% {line}" for line in textwrap.wrap(escaped(table.caption), 98)]
    return "\n".join([*notes, *([_UNICODE] if r"\unicodeor" in text else []), text, ""])


def _column(cells: list[str]) -> str:
    if all(map(_NUMBER.fullmatch, cells)):
        return "r"
    return "l" if max(map(len, cells)) <= 45 else "p{5cm}"


def _header(name: str, kind: str) -> str:
    lines = [*map(escaped, textwrap.wrap(name, 16, break_long_words=False))]
    stacked = r"\\".join(lines)
    return (
        rf"\shortstack[{'r' if kind == 'r' else 'l'}]{{{stacked}}}" if len(lines) > 1 else stacked
    )
