"""Turn-based and Gymnasium environments, products of choices and sets in observations, against hand-written loops."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from lbforaging.foraging import ForagingEnv
from mpe2 import simple_reference_v3, simple_spread_v4
from pettingzoo import AECEnv
from rware.warehouse import RewardType, Warehouse

import evoteam
from evoteam import Neighbours, Product, Set

MOVES = [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)]
SEEDS = range(1, 7)


def rewards(world, design, metric="reward"):
    return list(evoteam.evaluate(world, design, episodes=len(SEEDS)).columns[metric])


def nearest_move(way):
    return int(np.argmin(np.linalg.norm(np.array(MOVES) - way, axis=1)))


def parallel_return(env, seed, act):
    observations, total = env.reset(seed=seed)[0], 0.0
    while env.agents:
        observations, gains, *_ = env.step({agent: act(observations[agent]) for agent in env.agents})
        total += np.mean(list(gains.values()))
    return total


@pytest.mark.parametrize("make", [simple_spread_v4.parallel_env, simple_spread_v4.env])
def test_a_slice_is_a_set(make):
    def act(seen):
        marks, peers = seen[4:10].reshape(3, 2), seen[10:14].reshape(2, 2)
        return nearest_move(4 * marks[np.argmin(np.linalg.norm(marks, axis=1))] - peers.mean(0))

    design = "all = 4*argmin(length(m.at) for m in marks).at - mean(p.at for p in {})"
    marks, peers = (Set(3, at="vector"), slice(4, 10)), (Set(2, at="vector"), lambda seen: seen[10:14])
    wanted = pytest.approx([parallel_return(simple_spread_v4.parallel_env(), seed, act) for seed in SEEDS])
    world = evoteam.PettingZooWorld(make, sets={"marks": marks, "peers": peers}, actions=MOVES)
    assert rewards(world, design.format("peers")) == wanted
    world = evoteam.PettingZooWorld(
        make, {"position": slice(2, 4)}, sets={"marks": marks}, neighbours=Neighbours(), actions=MOVES
    )
    assert rewards(world, design.format("neighbours")) == wanted


def test_a_product_is_a_move_and_a_word():
    sensors = {"way": slice(2, 4), "heard": 11 + 2}
    actions = Product(move=MOVES, word=10)
    world = evoteam.PettingZooWorld(simple_reference_v3.parallel_env, sensors, actions=actions)
    design = "all.move = 9*heard*way\n" + "".join(f"all.word.a{word} = {int(word == 2)}\n" for word in range(10))

    def act(seen):
        return nearest_move(9 * seen[13] * seen[2:4]) + 5 * 2

    wanted = [parallel_return(simple_reference_v3.parallel_env(), seed, act) for seed in SEEDS]
    assert rewards(world, design) == pytest.approx(wanted)
    assert rewards(world, design.replace("a2 = 1", "a2 = -1")) != pytest.approx(wanted)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"actions": Product(move=MOVES, word=2)}, r"a product of 5 by 2, but the space is Discrete\(5\)"),
        ({"sets": {"marks": slice(4, 10)}}, "the set `marks` must be a pair"),
        ({"sets": {"marks": (Set(3, at="vector"), slice(4, 9))}}, "`marks` needs 6 numbers in a row, but .* has 5"),
    ],
)
def test_a_wrong_description_is_refused(arguments, words):
    with pytest.raises(evoteam.InputError, match=words):
        evoteam.PettingZooWorld(simple_spread_v4.parallel_env, **arguments)


class Sticks(AECEnv):
    """Three players take 1 to 4 sticks in turn. Whoever takes the last gains 1, and each stick costs the next 0.01."""

    metadata, possible_agents = {}, ["first", "second", "third"]

    def observation_space(self, agent):
        return spaces.Box(0, 30, (1,))

    def action_space(self, agent):
        return spaces.Discrete(4, start=1)

    def reset(self, seed=None, options=None):
        self.agents, self.sticks, self.agent_selection = list(self.possible_agents), 10 + seed % 9, "first"
        self.rewards, self._cumulative_rewards, self.terminations, self.truncations = (
            dict.fromkeys(self.agents, 0) for _ in range(4)
        )
        self.infos = {agent: {"action_mask": np.ones(4, "b")} for agent in self.agents}

    def observe(self, agent):
        return np.array([self.sticks], "f")

    def step(self, action):
        agent = self.agent_selection
        if self.terminations[agent]:
            return self._was_dead_step(action)
        assert 1 <= action <= self.sticks
        self.sticks -= action
        self.agent_selection = self.agents[(self.agents.index(agent) + 1) % 3]
        self._cumulative_rewards[agent] = 0
        self.rewards = dict.fromkeys(self.agents, 0) | {agent: self.sticks == 0, self.agent_selection: -0.01 * action}
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, self.sticks == 0)
        self.infos = {agent: {"action_mask": np.arange(4) < self.sticks} for agent in self.agents}


GREEDY = "".join(f"all.{role}.action.a{it} = {it}\n" for role in Sticks.possible_agents for it in range(4))


def test_agents_take_turns():
    world, gains = evoteam.PettingZooWorld(Sticks), np.zeros((len(SEEDS), 3))
    for row, seed in enumerate(SEEDS):
        for turn, left in enumerate(range(10 + seed, 0, -4)):
            gains[row, turn % 3] += left <= 4
            gains[row, (turn + 1) % 3] -= 0.01 * min(left, 4)
    for player, role in enumerate(Sticks.possible_agents):
        assert rewards(world, GREEDY, f"reward_{role}") == pytest.approx(gains[:, player])

    env, policy, taken = Sticks(), evoteam.Team.parse(GREEDY, world).policy(), []
    env.reset(seed=1)
    for agent in env.agent_iter():
        observation, _, terminated, _, info = env.last()
        taken.append(None if terminated else policy({agent: observation}, [agent], {agent: info})[agent])
        env.step(taken[-1])
    assert taken == [4, 4, 3, None, None, None]
    with pytest.raises(evoteam.InputError, match="take turns act alone"):
        evoteam.PettingZooWorld(Sticks, facts={"left": 0})


def test_the_step_limit_loses_no_reward():
    class Paid(Sticks):
        def step(self, action):
            mover = self.agent_selection
            super().step(action)
            self.rewards[mover] += 1
            self._cumulative_rewards[mover] += 1

    assert rewards(evoteam.PettingZooWorld(Paid, max_steps=2), GREEDY) == pytest.approx([1.92 / 3] * len(SEEDS))


def test_the_mask_of_a_product_must_be_one_too():
    world = evoteam.PettingZooWorld(Sticks, actions=Product(one=2, two=2))
    trees = [f"{role}.{it}" for role in Sticks.possible_agents for it in ("one", "two")]
    team = evoteam.Team.parse("".join(f"all.{tree}.a0 = 0\nall.{tree}.a1 = 1\n" for tree in trees), world)
    taken = [team([9], "first", {"action_mask": mask}) for mask in ([1, 1, 1, 1], [1, 1, 0, 0], [1, 0, 1, 0])]
    assert taken == [4, 2, 3]
    with pytest.raises(evoteam.RunError, match="forbids a combination"):
        team([9], "first", {"action_mask": [1, 1, 1, 0]})


def foraging():
    return ForagingEnv(2, 1, 2, 1, 1, (6, 6), 2, 6, 20, False)


def warehouse():
    return Warehouse(3, 2, 1, 2, 0, 1, 2, None, 15, RewardType.INDIVIDUAL)


def listed_episode(env, seed, act):
    observations, total, steps, is_over = env.reset(seed=seed)[0], 0.0, 0, False
    while not is_over:
        observations, gains, terminated, truncated, _ = env.step(act(observations))
        total, steps, is_over = total + np.mean(gains), steps + 1, terminated or truncated
    return total, steps


def food_of(seen):
    return [row[:2] - seen[6:8] for row in seen[:6].reshape(2, 3) if row[2] > 0]


def test_lbforaging_needs_no_adapter():
    # The last option is to load, which is the nearest to 0. Doing nothing is far from any vector.
    options = [(99, 99), (-1, 0), (1, 0), (0, -1), (0, 1), (0, 0)]
    world = evoteam.GymnasiumWorld(foraging, sets={"food": (Set(2, at="vector"), food_of)}, actions=options)
    design = "let way = argmin(length(f.at) for f in food).at\nall = way if 1.2 < length(way) else 0*way"

    def act(seen):
        way = min(food_of(seen), key=np.linalg.norm)
        return int(np.argmin(np.linalg.norm(options - way, axis=1))) if np.linalg.norm(way) > 1.2 else 5

    wanted = [listed_episode(foraging(), seed, lambda all: [act(seen) for seen in all]) for seed in SEEDS]
    assert list(zip(rewards(world, design), rewards(world, design, "steps"), strict=True)) == wanted
    assert any(total > 0 for total, _ in wanted)
    team = pickle.loads(pickle.dumps(evoteam.Team.parse(design, world)))
    assert [listed_episode(foraging(), seed, team.policy()) for seed in SEEDS] == wanted
    many = evoteam.evaluate(world, design, episodes=100).episodes
    assert evoteam.evaluate(world, design, episodes=100, workers=2).episodes == many


def test_rware_needs_no_adapter():
    world = evoteam.GymnasiumWorld(warehouse, {"x": 0, "y": 1}, actions=["wait", "forward", "left", "right", "load"])
    evoteam.check(world)
    design = "all.action.wait = 0\nall.action.forward = 1\nall.action.left = x - y\n"
    design += "all.action.right = 0\nall.action.load = 0"
    observations = warehouse().reset(seed=1)[0]
    wanted = [2 if seen[0] - seen[1] > 1 else 1 for seen in observations]
    assert evoteam.Team.parse(design, world).policy()(observations) == wanted
    assert rewards(world, design, "steps") == [15] * len(SEEDS)


class Masked(gymnasium.Env):
    """Each of two agents is allowed one option, and gains its index: first 1 and 2, then 3 and 0."""

    observation_space, action_space = spaces.Tuple([spaces.Box(0, 1)] * 2), spaces.Tuple([spaces.Discrete(4)] * 2)

    def reset(self, seed=None, options=None):
        return np.zeros((2, 1)), {"action_mask": np.eye(4)[[1, 2]]}

    def step(self, actions):
        return np.zeros((2, 1)), actions, False, False, {"action_mask": np.eye(4)[[3, 0]]}


def test_the_info_of_gymnasium_has_a_mask_for_each_agent():
    world = evoteam.GymnasiumWorld(Masked, actions=MOVES[:4], max_steps=2)
    team = evoteam.Team.parse("all = vector(0, 0)", world)
    assert rewards(world, team) == [3] * len(SEEDS)
    observations, info = Masked().reset()
    assert team.policy()(observations, info) == [1, 2]
    with pytest.raises(evoteam.InputError, match=r"call policy\(observations, info\)"):
        team.policy()(observations)


def test_an_environment_of_one_agent_is_refused():
    with pytest.raises(evoteam.InputError, match="a space for each agent"):
        evoteam.GymnasiumWorld(lambda: gymnasium.make("CartPole-v1"))
