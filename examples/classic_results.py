"""Runs the textbook experiments of reinforcement learning, prints the figures, and draws them.

python examples/classic_results.py [PICTURE.png]
"""

import sys
import tempfile
from pathlib import Path

import classic_experiments as experiments
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure


def draw_cliff(axes: Axes) -> None:
    for algorithm in ("q-learning", "sarsa"):
        returns, paths = experiments.cliff(algorithm, runs=50)
        by_edge = sum(path == experiments.EDGE_PATH for path in paths)
        safe = sum(map(experiments.is_safe_path, paths))
        print(f"cliff, {algorithm}: late return {returns[-100:].mean():.1f};", end=" ")
        print(f"of {len(paths)} greedy paths, {by_edge} by the edge and {safe} safe")
        axes.plot(
            np.arange(10, len(returns) + 1, 10), returns.reshape(-1, 10).mean(1), label=algorithm
        )
    axes.set(title="The cliff", xlabel="episodes", ylabel="return in training", ylim=(-110, 0))


def draw_random_walk(axes: Axes) -> None:
    step_sizes = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9, 1.0)
    for n_steps in (1, 4, 16, 512):
        errors = [experiments.walk_error(n_steps, size, runs=30) for size in step_sizes]
        print(f"random walk, n = {n_steps}: least error {min(errors):.3f}")
        axes.plot(step_sizes, errors, marker=".", label=f"n = {n_steps}")
    axes.set(title="Random walk, after 10 episodes", xlabel="step size", ylabel="RMS error")
    axes.set_ylim(0.1, 1.05)


def draw_bandit(axes: Axes) -> None:
    for rule in ("epsilon-first", "epsilon-greedy", "epsilon-decreasing", "softmax", "ucb"):
        regret = experiments.stationary_regret(rule, runs=200)
        print(f"bandit, {rule}: regret {regret[::3].round(1)} at {experiments.PULLS[::3]} pulls")
        axes.loglog(experiments.PULLS, regret, label=rule)
    axes.set(title="Five arms", xlabel="pulls", ylabel="regret")


def draw_drifting_bandit(axes: Axes) -> None:
    for name in experiments.DRIFT_LEARNERS:
        regret = experiments.drifting_regret(name, runs=20)
        print(f"drifting bandit, {name}: regret {regret[-1]:.0f}")
        axes.plot(experiments.DRIFT_PULLS, regret, label=name)
    axes.set(title="Five drifting arms", xlabel="pulls", ylabel="regret")


def draw_baird(axes: Axes) -> None:
    for algorithm in ("q-learning", "sarsa"):
        steps, sizes, diverged = experiments.baird(algorithm)
        print(f"Baird, {algorithm}: largest value {sizes[-1]:.3g} at {steps[-1]} steps,", end=" ")
        print("and then stopped" if diverged else "and stable")
        axes.semilogy(steps, sizes, label=algorithm)
    axes.set(title="Baird's star", xlabel="steps", ylabel="largest |value| (truly 0)")


def draw_shaping(axes: Axes) -> None:
    for name, settings in experiments.SHAPINGS.items():
        episodes = sorted(
            experiments.episodes_to_shortest_path(seed, **settings) for seed in range(30)
        )
        print(f"maze, {name}: mean {np.mean(episodes):.1f} episodes, median {np.median(episodes)}")
        axes.step([1, *episodes], np.linspace(0, 1, len(episodes) + 1), where="post", label=name)
    axes.set(title="A sparse maze", xlabel="episodes", ylabel="runs on the shortest path")
    axes.set(xscale="log", ylim=(0, 1.25))


def draw_mountain_car(axes: Axes) -> None:
    for seed in range(3):
        with tempfile.TemporaryDirectory() as folder:
            steps, returns, final = experiments.mountain_car(Path(folder), seed)
        print(f"MountainCar, seed {seed}: mean return {final:.1f}")
        axes.plot(steps, returns, label=f"seed {seed}")
    axes.axhline(-110, color="grey", linestyle=":")
    axes.set(title="MountainCar, linear SARSA", xlabel="steps", ylabel="return in training")


def main(picture: str = "classic_results.png") -> None:
    panels = (draw_cliff, draw_random_walk, draw_bandit, draw_drifting_bandit)
    panels += (draw_baird, draw_shaping, draw_mountain_car)
    figure = Figure((14, 6.6), layout="constrained")
    rows = figure.subplot_mosaic("ABCD;EFGG")
    for draw, axes in zip(panels, rows.values(), strict=True):
        draw(axes)
        axes.legend(fontsize="small")
        axes.grid(alpha=0.3)
    figure.savefig(picture, dpi=80)


if __name__ == "__main__":
    main(*sys.argv[1:2])
