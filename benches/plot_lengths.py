"""Draws docs/lengths.svg from the table of solution lengths in docs/benchmarks.md."""

from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parent.parent / "docs"
SECONDS = [0.001, 0.01, 0.1, 1.0]


def rows() -> list[list[str]]:
    """The table's rows, as cells."""
    page = (DOCS / "benchmarks.md").read_text(encoding="utf-8")
    table = page[page.index("| Boards | Reference |") :].split("\n\n")[0]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]


def main() -> None:
    """One line for each set of boards, with its reference length dotted."""
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, reference, *lengths in rows():
        (line,) = axes.loglog(SECONDS, list(map(float, lengths)), marker="o", label=name)
        if reference:
            axes.axhline(float(reference), color=line.get_color(), linestyle=":")
    axes.set_xlabel("Time limit for each board, in seconds")
    axes.set_ylabel("Mean solution length (dotted: the reference)")
    figure.legend(loc="outside right center", reverse=True)
    figure.savefig(DOCS / "lengths.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
