"""t-SNE. The stages are neighbours, affinities, start, forces and optimiser; `embedding` runs them."""

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message
from eigenlens.core.method import Method, Preset, Problem
from eigenlens.core.parameters import Choice, Number
from eigenlens.core.result import Reduction
from eigenlens.core.settings import Settings
from eigenlens.core.table import Prepared
from eigenlens.reducers.methods.components import components_parameter
from eigenlens.reducers.methods.nodes import place_among_neighbors
from eigenlens.reducers.methods.nonlinear import DISTANCES, METRIC
from eigenlens.reducers.methods.via import with_via
from eigenlens.reducers.numerics.copies import copies_in
from eigenlens.reducers.numerics.metrics import METRICS

MOST_ROWS_IN_3D = 50_000
PERPLEXITIES = (2, 5, 30, 50, 100)


def _run(problem: Problem) -> Reduction:
    rows = len(problem.data.values)
    if problem.settings["components"] == 3 and rows > MOST_ROWS_IN_3D:
        too_many = message(
            "t-SNE in 3D takes up to {limit:,} rows; this table has {rows:,}. Try 2D, or PCA in 3D.",
            limit=MOST_ROWS_IN_3D,
            rows=rows,
        )
        raise InputError(too_many, "components")
    from eigenlens.reducers.methods.tsne.embedding import embed

    return embed(problem)


def _warm_up() -> None:
    from eigenlens.reducers.methods.tsne.embedding import warm_up

    warm_up()


def usual_perplexity(data: Prepared, _: Settings) -> float:
    return max(1.0, min(30.0, float(f"{(len(copies_in(data)) - 1) / 3:.3g}")))


def _usual_learning_rate(data: Prepared, _: Settings) -> float:
    return float(f"{len(copies_in(data)) / 4:.2g}")


def code(settings: Settings) -> str:
    return """
from eigenlens.estimators import TSNE
model = TSNE(
    {components}, perplexity={perplexity}, early_exaggeration={exaggeration}, learning_rate={learning_rate},
    max_iter={iterations}, metric="{metric}", init="{init}", random_state={seed},
)
coordinates = model.fit_transform(X)
""".format(**settings)


def sentence(settings: Settings) -> Message:
    return message(
        "The observations were embedded in {components}D by t-SNE (van der Maaten and Hinton, 2008), with "
        "{distance} distances, a perplexity of {perplexity:g}, {iterations:,} iterations, a learning rate of "
        "{learning_rate:g} (in scikit-learn’s units), an early exaggeration of {exaggeration:g}, {start} and "
        "the seed {seed}.",
        distance=METRICS[settings["metric"]],
        start=message("a PCA start") if settings["init"] == "pca" else message("a random start"),
        **settings,
    )


ON_THE_TABLE = Method(
    name="tsne",
    title=message("t-SNE"),
    help=message("Keeps each point beside its neighbours, which shows clusters."),
    order=50,
    axis=message("t-SNE {number}"),
    axes="map",
    parameters=(
        components_parameter(lambda data, settings: 3, default=2, maximum=3, slider=(1, 3), grid=(2, 3)),
        Number(
            name="perplexity",
            label=message("Perplexity"),
            help=message("About how many neighbours each point attends to."),
            default=usual_perplexity,
            minimum=1,
            limit=lambda data, settings: len(data.rows) - 1,
            slider=(2, 200),
            log=True,
            grid=PERPLEXITIES,
        ),
        Number(
            name="learning_rate",
            label=message("Learning rate"),
            help=message("The size of a step; capped while exaggerating."),
            default=_usual_learning_rate,
            minimum=0,
            above_minimum=True,
            maximum=1e8,
            slider=(1, 100_000),
            log=True,
            grid=(1, 10, 200, 1000),
            folded=True,
        ),
        Number(
            name="iterations",
            label=message("Iterations"),
            help=message("How many steps the points take."),
            default=500,
            minimum=1,
            maximum=100_000,
            integer=True,
            slider=(10, 5000),
            log=True,
            grid=(20, 100, 250, 1000),
        ),
        Number(
            name="exaggeration",
            label=message("Exaggeration"),
            help=message("How much harder neighbours pull at first."),
            default=12.0,
            minimum=1,
            maximum=1000,
            slider=(1, 50),
            log=True,
            grid=(1, 4, 12, 32),
            folded=True,
        ),
        Choice(
            name="init",
            label=message("Start"),
            help=message("A PCA start keeps more of the overall layout."),
            default="pca",
            options={"pca": message("PCA"), "random": message("Random")},
            folded=True,
        ),
        METRIC,
    ),
    run=_run,
    place=place_among_neighbors,
    code=code,
    also_takes=DISTANCES,
    sentence=sentence,
    formula=lambda settings: f"min KL(P‖Q), q ∝ 1/(1 + d²), 2ᴴ = {settings['perplexity']:g}",
    presets=(
        Preset(
            name="tsne-perplexity", title=message("t-SNE perplexities"), vary={"perplexity": PERPLEXITIES}
        ),
    ),
    seeded=True,
    cost=message("KL divergence"),
    warm_up=_warm_up,
)
METHOD = with_via(ON_THE_TABLE)
