"""The built-in spread, step for step against mpe2."""

import numpy as np
import pytest

import evoteam

simple_spread_v4 = pytest.importorskip("mpe2.simple_spread_v4")

MOVES = np.array([(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)])


@pytest.mark.parametrize(("agents", "seed"), [(3, 1), (3, 2), (3, 3), (5, 4)])
def test_it_moves_and_rewards_as_mpe2_does(agents, seed):
    # All head for their centre, so they collide.
    design = "all = 9*mean(p.at for p in peers) + Rand"
    settings = {"world.agents": agents, "world.steps": 12}
    trace = evoteam.trace("spread", design, seed=seed, settings=settings)

    def points(frame, look):
        return np.array([(it["x"], it["y"]) for it in frame["shapes"] if it["look"] == look], float)

    env = simple_spread_v4.parallel_env(N=agents, max_cycles=12)
    env.reset(seed=0)
    world, frames = env.unwrapped.world, trace["frames"]
    for things, look in ((world.agents, "agent"), (world.landmarks, "goal")):
        for thing, at in zip(things, points(frames[0], look), strict=True):
            thing.state.p_pos = at
    total = 0
    for frame in frames[1:]:
        values = [
            (turn["value"]["x"], turn["value"]["y"]) if isinstance(turn["value"], dict) else turn["value"]
            for turn in frame["turns"]
        ]
        moves = [int(np.linalg.norm(MOVES - value, axis=1).argmin()) for value in values]
        total += np.mean(list(env.step(dict(zip(env.agents, moves, strict=True)))[1].values()))
        np.testing.assert_allclose([it.state.p_pos for it in world.agents], points(frame, "agent"), atol=2e-3)
    scores = evoteam.evaluate("spread", design, seed=seed, episodes=1, settings=settings).scores
    assert scores["reward"].mean == pytest.approx(total, abs=0.01)
