"""The example of a batched simulator of another library. `.ci/run` installs JaxMARL for it."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import evoteam


def compare_with_a_loop():
    import jax

    from jax_spread import ENV, MOVES, JaxSpread

    def act(seen):
        marks = np.reshape(seen[4:10], (3, 2))
        return np.argmin(np.linalg.norm(MOVES - 9 * marks[np.argmin(np.linalg.norm(marks, axis=1))], axis=1))

    totals = np.zeros(3)
    for episode in range(3):
        seen, state = ENV.reset(key := jax.random.key(episode + 1))
        for _ in range(25):
            seen, state, rewards, *_ = ENV.step_env(key, state, {it: act(np.array(seen[it])) for it in ENV.agents})
            totals[episode] += np.mean(list(rewards.values()))
    scored = evoteam.evaluate(JaxSpread(), "all = 9*argmin(length(m.at) for m in marks).at", episodes=3)
    np.testing.assert_allclose(scored.columns["reward"], totals, rtol=1e-3)
    evoteam.check(JaxSpread())


@pytest.mark.skipif(importlib.util.find_spec("jaxmarl") is None, reason="needs jaxmarl")
def test_the_batch_world_has_the_rewards_of_a_loop(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2] / "examples"), prepend=os.pathsep)
    # JAX starts threads, which must not be in the process when other tests fork it.
    subprocess.run([sys.executable, __file__], check=True)


if __name__ == "__main__":
    compare_with_a_loop()
