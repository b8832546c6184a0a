"""A tightness sweep, drawn to tightness.png: python examples/tightness_sweep.py

60 points are drawn from 100, of which 50 are ones. At every attainable deviation, Serfling's bound is below
Hoeffding's, and still more than twice the exact tail.
"""

from matplotlib.figure import Figure

import transbound as tb

bounds = {"Hoeffding": "exp(-2 m eps^2)", "Serfling": "serfling"}
sweep = tb.sweep(tb.mean_tail, bounds, over=[{"m": 60, "u": 40, "k": 50}])

frame = sweep.to_frame()
print(frame.to_string(index=False))
assert (frame["Serfling"] < frame["Hoeffding"]).all()
assert (frame["Serfling"] > 2 * frame["truth"]).all()

figure = Figure(layout="constrained")
sweep.plot(figure.subplots())
figure.savefig("tightness.png")
