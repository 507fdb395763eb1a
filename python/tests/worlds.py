"""Small worlds for the tests. Workers import them from here."""

import os
import random
import signal

import evoteam
from evoteam import Role


class Rendezvous(evoteam.World):
    """Walkers on a line should reach a flag that only the scout sees."""

    roles = {
        "scout": Role(1, facts={"flag": "number"}),
        "walker": Role(2, sensors={"position": "number"}, actions={"move": "number"}),
    }
    metrics = {"distance": "min"}
    max_steps = 6

    def reset(self, seed):
        luck = random.Random(seed)
        self.flag, *self.places = (luck.uniform(-3, 3) for _ in range(3))

    def observe(self):
        return [{"flag": self.flag, "position": 0}, *({"position": place} for place in self.places)]

    def step(self, actions):
        self.places = [at + max(-1, min(1, it["move"])) for at, it in zip(self.places, actions[1:], strict=True)]

    def measure(self):
        return {"distance": sum(abs(place - self.flag) for place in self.places)}


class Doomed(Rendezvous):
    """Whichever process removes the file `fuse` after its 150th episode calls `strike`."""

    def __init__(self, fuse, strike):
        self.fuse, self.strike, self.episodes = fuse, strike, 0

    def reset(self, seed):
        self.episodes += 1
        if self.episodes == 150:
            try:
                self.fuse.unlink()
            except FileNotFoundError:
                pass
            else:
                self.strike()
        super().reset(seed)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def divide_by_zero():
    return 1 / 0


def press_ctrl_c():
    signal.raise_signal(signal.SIGINT)


SMALL = {"search.population": 12, "search.generations": 8, "search.episodes_each": 4, "test.episodes": 20}


def essence(result):
    """All of a result but its timing."""
    return str(result.best), result.history, result.test, result.episodes
