"""Draws docs/fifty.svg from the table of boards in docs/fifty.md."""

from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parent.parent / "docs"
SOLVERS = ["Korf and Felner", "Clausecker", "Döbbelin and others", "slidesolve"]


def rows() -> list[dict[str, str]]:
    """The table's rows, as cells by their headings."""
    page = (DOCS / "fifty.md").read_text(encoding="utf-8")
    lines = page[page.index("| Board | Steps |") :].split("\n\n")[0].splitlines()
    headings, _, *cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    return [dict(zip(headings, row, strict=True)) for row in cells if row[0].isdigit()]


def main() -> None:
    """Each solver's nodes for each board, with the boards in the order of slidesolve's."""
    nodes = sorted(
        [1e6 * float(row[name].replace(",", "")) for name in SOLVERS[::-1]] for row in rows()
    )
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, counts in zip(SOLVERS, list(zip(*nodes, strict=True))[::-1], strict=True):
        axes.semilogy(range(1, len(counts) + 1), counts, ".", label=name)
    axes.set_xlabel("The fifty boards, in the order of slidesolve's nodes")
    axes.set_ylabel("Nodes")
    axes.legend()
    figure.savefig(DOCS / "fifty.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
