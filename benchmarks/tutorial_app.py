"""The page's peers: Dash as its tutorials write it, with Plotly Express and the work in the callback.

`python tutorial_app.py PORT` serves digits; with a second argument it is a minimal app on iris.
"""

import sys

import plotly.express as px
from dash import Dash, Input, Output, dcc, html
from sklearn.datasets import load_digits, load_iris
from sklearn.decomposition import PCA, FastICA, KernelPCA

METHODS = {
    "PCA": lambda: PCA(2),
    "ICA": lambda: FastICA(2, random_state=0),
    "Kernel PCA": lambda: KernelPCA(2, kernel="rbf", gamma=0.0004),
}
data = load_iris() if sys.argv[2:] else load_digits()
app = Dash()
graph = dcc.Graph(id="projection", style={"width": 770, "height": 600})
app.layout = html.Div([dcc.RadioItems(list(METHODS), "PCA", id="method"), graph])


@app.callback(Output("projection", "figure"), Input("method", "value"))
def draw(method):
    points = METHODS[method]().fit_transform(data.data)
    return px.scatter(x=points[:, 0], y=points[:, 1], color=data.target.astype(str), title=method)


if __name__ == "__main__":
    app.run(port=int(sys.argv[1]))
