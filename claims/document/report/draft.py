"""`--init`: a table that changes nothing yet. It lists what was guessed or not understood, to be corrected."""

from collections import Counter
from collections.abc import Iterator, Sequence

from claims.document.run import Reading
from claims.document.source.files import printable


def draft_lines(readings: Sequence[Reading]) -> Iterator[str]:
    lines = [line for reading in readings for line in reading.listed]
    guesses = Counter(guess for line in lines for guess in line.guesses)
    atoms = Counter(
        " ".join(line.meanings.names.atoms[label].source.split())
        for line in lines
        for label in sorted(line.claim.names if line.claim else ())
        if label in line.meanings.names.atoms
    )
    yield "# Corrections to the way that lasso-audit reads these notes. Every key is optional."
    yield '# bare_norm = "norm2"'
    yield from (f"# Guessed in {count} links: {printable(guess)}" for guess, count in guesses.most_common())
    yield from ("", "[notation]")
    yield from (f"# '{printable(atom)}' = \"\"  # an atom in {count} links" for atom, count in atoms.most_common())
