"""A Dash app as the tutorials write it, which runs a script and draws the `coordinates` that it leaves.

python script_app.py PORT FOLDER
"""

import runpy
import sys
from pathlib import Path

import plotly.express as px
from dash import Dash, Input, Output, dcc, html

FOLDER = Path(sys.argv[2])
app = Dash()
graph = dcc.Graph(id="projection", style={"width": 770, "height": 600})
app.layout = html.Div([dcc.RadioItems([each.stem for each in FOLDER.glob("*.py")], id="script"), graph])


@app.callback(Output("projection", "figure"), Input("script", "value"), prevent_initial_call=True)
def draw(script):
    points = runpy.run_path(FOLDER / f"{script}.py")["coordinates"]
    return px.scatter(x=points[:, 0], y=points[:, 1])


if __name__ == "__main__":
    app.run(port=int(sys.argv[1]))
