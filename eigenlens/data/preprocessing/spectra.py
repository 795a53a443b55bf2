"""Steps that take out of a spectrum what the instrument and the sample's surface put in."""

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message
from eigenlens.core.parameters import Choice, Number, Switch
from eigenlens.core.table import Floats, Integers
from eigenlens.data.preprocessing.step import Fitting, Step


class StandardNormalVariate(Step[bool]):
    parameter = Switch(
        name="snv",
        label=message("SNV"),
        help=message("Gives each spectrum a mean of 0 and a standard deviation of 1, against scatter."),
    )
    streams = along_rows = True

    def fit_transform(self, values: Floats, fitting: Fitting) -> Floats:
        self.means, self.deviations = _levels(values)
        return (values - self.means) / self.deviations

    def transform(self, values: Floats) -> Floats:
        means, deviations = _levels(values)
        return (values - means) / deviations

    def inverse(self, values: Floats, rows: Integers | slice) -> Floats:
        return values * self.deviations[rows] + self.means[rows]

    def code(self) -> list[str]:
        return ["X = X.sub(X.mean(axis=1), axis=0).div(X.std(axis=1).replace(0, 1), axis=0)"]

    def sentence(self) -> Message:
        return message("Each spectrum was transformed to its standard normal variate (SNV).")


def _levels(values: Floats) -> tuple[Floats, Floats]:
    flat = np.ptp(values, axis=1, keepdims=True) == 0
    return values.mean(axis=1, keepdims=True), np.where(flat, 1, values.std(axis=1, ddof=1, keepdims=True))


_ORDERS = {"smooth": 0, "first": 1, "second": 2}
WINDOW = Number(
    name="window",
    label=message("Window"),
    help=message("How many neighbouring columns each parabola is fitted to. An odd number."),
    default=11,
    when={"derivative": tuple(_ORDERS)},
    minimum=3,
    integer=True,
    slider=(3, 51),
    odd=True,
)


class SavitzkyGolay(Step[str]):
    parameter = Choice(
        name="derivative",
        label=message("Savitzky–Golay"),
        help=message("A first derivative takes out an offset of the baseline; a second, its slope too."),
        default="none",
        options={
            "none": message("No"),
            "smooth": message("Smoothing"),
            "first": message("First derivative"),
            "second": message("Second derivative"),
        },
    )
    details = (WINDOW,)
    along_rows = True

    @property
    def invertible(self) -> bool:
        return self.setting == "smooth"

    @property
    def window(self) -> int:
        return int(self.settings.get(WINDOW.name, WINDOW.default))

    def transform(self, values: Floats) -> Floats:
        from scipy.signal import savgol_filter

        if self.window > values.shape[1] or not self.window % 2:
            problem = message("The window must be an odd number from 3 to {count:,}, not {window}.")
            raise InputError(problem.given(window=self.window, count=values.shape[1]), WINDOW.name)
        return np.asarray(savgol_filter(values, self.window, 2, _ORDERS[self.setting]))

    def code(self) -> list[str]:
        return [
            "from scipy.signal import savgol_filter",
            f"X[:] = savgol_filter(X, {self.window}, polyorder=2, deriv={_ORDERS[self.setting]})",
        ]

    def sentence(self) -> Message:
        return message(
            "A Savitzky–Golay filter was applied (quadratic, {window} points, derivative of order {order}).",
            window=self.window,
            order=_ORDERS[self.setting],
        )
