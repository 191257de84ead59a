#!/usr/bin/env python3
"""Routes two NetworkX graphs and plots their bandwidth as cables fail: failure_study.py [PICTURE]"""
import sys

import networkx  # type: ignore[import]
from matplotlib.figure import Figure  # type: ignore[import]

import ibweave

graphs = {"8x8 torus": networkx.grid_2d_graph(8, 8, periodic=True),
          "random graph of degree 4": networkx.random_regular_graph(4, 64, seed=1)}

figure = Figure()
plot = figure.subplots()
for name, graph in graphs.items():
    tables = ibweave.route(ibweave.Fabric.from_networkx(graph, hosts_per_switch=4), lanes=1)
    study = ibweave.whatif(tables, random=True, up_to="10%", trials=5)
    curve = {0: study.before.ebb} | {point.count: point.ebb.mean for point in study.points if point.count and point.ebb}
    plot.plot(list(curve), list(curve.values()), marker="o", label=name)
    print(f"{name}: ebb falls from {curve[0]:.3f} to {curve[max(curve)]:.3f} with {max(curve)} cables lost")

plot.set(xlabel="Failed cables", ylabel="Effective bisection bandwidth", ylim=(0, None))
plot.legend()
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "failure_study.png")
