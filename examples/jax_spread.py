"""JaxMARL's simple_spread as a BatchWorld. It needs `pip install jaxmarl`.

python examples/jax_spread.py
"""

from typing import Any

import jax
import jaxmarl
import numpy as np

import evoteam
from evoteam import Role, Set

MOVES = [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)]
ENV = jaxmarl.make("MPE_simple_spread_v3")
RESET, STEP = jax.jit(jax.vmap(ENV.reset)), jax.jit(jax.vmap(ENV.step_env))


class JaxSpread(evoteam.BatchWorld):
    sets = {"marks": Set(3, at="vector"), "peers": Set(2, at="vector")}
    roles = {"agent": Role(3, sensors={"velocity": "vector"}, sets=sets, actions={"move": MOVES})}
    metrics, max_steps, batch_size = {"reward": "max"}, 25, 512

    def reset(self, seeds: Any) -> None:
        # JAX compiles anew for each size, so every batch is filled up to one size.
        self.count, self.reward = len(seeds), np.zeros(len(seeds))
        self.keys = jax.vmap(jax.random.key)(np.resize(seeds, self.batch_size).astype(np.uint32))
        self.seen, self.state = RESET(self.keys)

    def stacked(self, by_agent: Any) -> Any:
        return np.stack([by_agent[agent] for agent in ENV.agents], axis=1)[: self.count]

    def observe(self) -> dict[str, Any]:
        pairs = self.stacked(self.seen).reshape(self.count, 3, -1, 2)
        return {"velocity": pairs[:, :, 0], "marks.at": pairs[:, :, 2:5], "peers.at": pairs[:, :, 5:7]}

    def step(self, actions: dict[str, Any]) -> None:
        moves = dict(zip(ENV.agents, np.resize(actions["move"], (self.batch_size, 3)).T, strict=True))
        self.keys, keys = jax.vmap(jax.random.split, out_axes=1)(self.keys)
        self.seen, self.state, rewards, *_ = STEP(keys, self.state, moves)
        self.reward += self.stacked(rewards).mean(axis=1)

    def measure(self) -> dict[str, Any]:
        return {"reward": self.reward}


if __name__ == "__main__":
    print(evoteam.evolve(JaxSpread()))
