"""Neighbours among agents of uneven density, and lists of uneven length."""

import numpy as np
import pytest

import evoteam
from evoteam import Neighbours, Role, Set

COUNT = 400
SPOTS = np.random.default_rng(1).uniform(0, 20, (COUNT, 2))
LAYOUTS = {
    "a runaway": np.vstack([SPOTS[1:], [[1e6, -1e6]]]),
    "two flocks": SPOTS + 5000 * (np.arange(COUNT) % 2)[:, None],
    "a heap": SPOTS * (np.arange(COUNT) % 4 == 0)[:, None],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_neighbours_are_the_nearest_at_any_density(layout):
    places = LAYOUTS[layout].astype(np.float32)
    said = []

    class Crowd(evoteam.BatchWorld):
        roles = {"agent": Role(COUNT, neighbours=Neighbours(most=5), actions={"say": "number"})}
        metrics, max_steps = {"nothing": "max"}, 1

        def reset(self, seeds):
            pass

        def observe(self):
            return {"position": places[None]}

        def step(self, actions):
            said.append(actions["say"][0])

        def measure(self):
            return {"nothing": 0}

    evoteam.evaluate(Crowd(), "all = mean(length(n.at) for n in neighbours)", episodes=1)
    distances = np.sort(np.linalg.norm(places[:, None] - places, axis=2), axis=1)
    np.testing.assert_allclose(said[0], distances[:, 1:6].mean(axis=1), rtol=1e-5)


@pytest.mark.parametrize(("first", "message"), [([1], "different lengths"), ([1, float("nan"), 3], "NaN")])
def test_the_lists_of_a_set_must_be_whole(first, message):
    class Lists(evoteam.World):
        roles = {"agent": Role(1, sets={"k": Set(3, c="number", d="number")}, actions={"say": "number"})}
        metrics, max_steps = {"nothing": "max"}, 1

        def reset(self, seed):
            pass

        def observe(self):
            return [{"k.c": first, "k.d": [1, 2, 3]}]

        def step(self, actions):
            pass

        def measure(self):
            return {"nothing": 0}

    with pytest.raises(evoteam.RunError, match=message):
        evoteam.evaluate(Lists(), "all = sum(e.d for e in k)", episodes=1)
