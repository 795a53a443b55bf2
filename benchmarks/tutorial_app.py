"""The peer for the page: Dash as its tutorials write it, with Plotly Express and the work in the callback."""

import sys

import plotly.express as px
from dash import Dash, Input, Output, dcc, html
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA, FactorAnalysis, FastICA, KernelPCA

METHODS = {
    "PCA": lambda: PCA(2),
    "ICA": lambda: FastICA(2, random_state=0),
    "Kernel PCA": lambda: KernelPCA(2, kernel="rbf", gamma=0.0004),
}
digits = load_digits()
app = Dash()
app.layout = html.Div(
    [
        dcc.RadioItems(list(METHODS), "PCA", id="method"),
        dcc.Graph(id="projection", style={"width": 770, "height": 600}),
    ]
)


@app.callback(Output("projection", "figure"), Input("method", "value"))
def draw(method):
    points = METHODS[method]().fit_transform(digits.data)
    return px.scatter(x=points[:, 0], y=points[:, 1], color=digits.target.astype(str), title=method)


if __name__ == "__main__":
    print(f"http://127.0.0.1:{sys.argv[1]}/", flush=True)
    app.run(port=int(sys.argv[1]))
