import pytest
from matplotlib.colors import to_hex

from netduel.analysis import figures


@pytest.fixture
def draw():
    """Draws a study's figure, whose shared legend must show the colours of its lines."""

    def draw(figure, results):
        page, axes = figures.new_figure(figure.panels)
        figure.draw(results, axes)
        drawn = {to_hex(line.get_color()) for ax in page.axes for line in ax.lines}
        for legend in page.legends:
            assert {to_hex(line.get_color()) for line in legend.get_lines()} <= drawn, figure.name
        return axes

    return draw
