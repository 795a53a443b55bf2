"""Which figures of lines an analysis has."""

from collections.abc import Callable, Mapping

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.rows import outliers
from eigenlens.figures.contributions import contribution_lines
from eigenlens.figures.dendrogram import dendrogram, has_dendrogram
from eigenlens.figures.lines import Lines
from eigenlens.figures.spectra import spectra_figures


def line_figures(analysis: Analysis) -> Mapping[str, Callable[[Analysis], Lines]]:
    """Those of spectra, their contributions where outliers are asked about, and Ward's tree."""
    figures = dict(spectra_figures(analysis))
    figures |= {"contributions": contribution_lines} if figures and outliers.in_use(analysis) else {}
    return figures | ({"dendrogram": dendrogram} if has_dendrogram(analysis) else {})
