"""Other people's PettingZoo environments as worlds."""

import pickle
from functools import partial

import numpy as np
import pytest
from gymnasium import spaces
from mpe2 import simple_speaker_listener_v4, simple_spread_v4
from pettingzoo import ParallelEnv
from pettingzoo.test.example_envs import generated_agents_parallel_v0

import evoteam
from evoteam import PettingZooWorld

MOVES = [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)]
SENSORS = {"velocity": slice(0, 2), "mark": slice(4, 6)}


class Recorder:
    """Makes an environment that notes the actions and observations of every step."""

    def __init__(self, make):
        self.make, self.steps = make, []

    def __call__(self):
        env = self.make()
        step = env.step

        def noting(actions):
            self.steps.append((actions, (result := step(actions))[0]))
            return result

        env.step = noting
        return env


def play(env, seed, policy):
    """The loop of the manual. It gives the mean return."""
    (observations, infos), returns = env.reset(seed=seed), dict.fromkeys(env.possible_agents, 0)
    while env.agents:
        observations, rewards, *_, infos = env.step(policy(observations, env.agents, infos))
        returns |= {agent: returns[agent] + reward for agent, reward in rewards.items()}
    return sum(returns.values()) / len(returns)


def each(act):
    return lambda observations, agents, _: {agent: act(observations[agent]) for agent in agents}


@pytest.mark.parametrize(
    ("options", "actions", "team", "by_hand"),
    [
        ({}, MOVES, "all: (- mark velocity)", lambda o: np.square(MOVES - (o[4:6] - o[:2])).sum(1).argmin()),
        (
            {},
            ["stay", "left", "right", "down", "up"],
            "all.action.stay: 0.1  all.action.left: (x (inv mark))  all.action.right: (x mark)"
            "all.action.down: (y (inv mark))  all.action.up: (y mark)",
            lambda o: np.argmax([0.1, -o[4], o[4], -o[5], o[5]]),
        ),
        (
            {"continuous_actions": True},
            None,
            "all.action0: 0  all.action1: (x velocity)  all.action2: (x mark)  all.action3: 0.5  all.action4: (y mark)",
            lambda o: np.array([0, o[0], o[4], 0.5, o[5]], np.float32).clip(0, 1),
        ),
    ],
)
def test_the_trajectory_is_that_of_the_bare_environment(options, actions, team, by_hand):
    ours, bare = (Recorder(partial(simple_spread_v4.parallel_env, **options)) for _ in range(2))
    episodes = evoteam.evaluate(PettingZooWorld(ours, SENSORS, actions=actions), team, seed=3, episodes=2).episodes
    assert [episode["reward"] for episode in episodes] == [play(bare(), seed, each(by_hand)) for seed in (3, 4)]
    np.testing.assert_equal(ours.steps, bare.steps)
    assert len(bare.steps) == 50


def test_our_messages_go_on_top_and_the_team_plays_the_bare_environment():
    make = simple_speaker_listener_v4.parallel_env
    sensors = {"listener": {"velocity": slice(0, 2), "a": slice(2, 4), "b": slice(4, 6), "c": slice(6, 8)}}
    world = PettingZooWorld(make, sensors, facts={"speaker": {"red": 0, "green": 1}}, actions={"listener": MOVES})
    team = "".join(f"all.speaker.action.a{option}: obs0\n" for option in range(3))
    team += "all.listener.action: (- (scale 3 (if< 0.5 heard_red a (if< 0.5 heard_green b c))) velocity)\nstrategy:\n"
    told = evoteam.Team.parse(team + "send red to all listeners\nsend green to all listeners", world)
    informed, silent = (evoteam.evaluate(world, design, episodes=20) for design in (told, team))
    assert informed.scores["reward"].mean > 0.7 * silent.scores["reward"].mean
    assert informed.scores["messages"].mean == 2
    assert play(make(), 1, pickle.loads(pickle.dumps(told)).policy()) == informed.episodes[0]["reward"]


class Dropouts(ParallelEnv):
    """Agent number n leaves after n + 1 steps, and is paid the sum of its action in each."""

    possible_agents = (0, 1, 2)

    def __init__(self, actions):
        self.actions = actions

    def observation_space(self, agent):
        return spaces.Dict({"grid": spaces.Box(0, 9, (2, 2)), "mood": spaces.Discrete(2)})

    def action_space(self, agent):
        return self.actions

    def observations(self):
        return {agent: {"grid": np.full((2, 2), agent, np.float32), "mood": 1} for agent in self.agents}

    def reset(self, seed=None, options=None):
        self.agents = [0, 1, 2]
        return self.observations(), {}

    def step(self, actions):
        assert list(actions) == self.agents
        assert all(map(self.actions.contains, actions.values()))
        self.agents = self.agents[1:]
        return self.observations(), {agent: np.sum(action) for agent, action in actions.items()}, {}, {}, {}


@pytest.mark.parametrize(
    ("space", "team", "total"),
    [
        (spaces.Discrete(2, start=5), "all.action.a0: happy  all.action.a1: number", 5 + 2 * 5 + 3 * 6),
        (spaces.MultiDiscrete([1, 2]), "all.action0.a0: 0  all.action1.a0: 0  all.action1.a1: number", 2 + 3),
        (spaces.Box(0, 1.5, (2,)), "all: (vector number happy)", 1 + 2 * 2 + 3 * 2.5),
    ],
)
def test_other_spaces_and_agents_that_leave(space, team, total):
    world = PettingZooWorld(partial(Dropouts, space), {"number": lambda seen: seen["grid"][0, 0], "happy": -1})
    assert evoteam.evaluate(world, team, episodes=1).episodes[0]["reward"] == total / 3


def test_it_evolves_with_nothing_named():
    world = PettingZooWorld(partial(simple_speaker_listener_v4.parallel_env, max_cycles=3))
    team = evoteam.evolve(world, population=5, generations=2, settings={"test.episodes": 2}).best
    env = simple_speaker_listener_v4.parallel_env()
    assert all(env.action_space(agent).contains(team(seen, agent)) for agent, seen in env.reset()[0].items())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"make": dict}, "no ParallelEnv"),
        ({"make": generated_agents_parallel_v0.parallel_env}, "needs `possible_agents`"),
        ({"sensors": {"far": slice(17, 19)}}, "has 18 numbers"),
        ({"sensors": {"robot": SENSORS}}, "known are agent"),
        ({"actions": MOVES[:4]}, "4 options"),
    ],
)
def test_bad_arguments_are_refused(arguments, words):
    with pytest.raises(evoteam.InputError, match=words):
        PettingZooWorld(**{"make": simple_spread_v4.parallel_env} | arguments)


TINY = {"population": 4, "generations": 1, "settings": {"validation.episodes": 0, "test.episodes": 2}}


class Menu(ParallelEnv):
    """In each of three steps, each agent earns the number of the option that it takes from a random legal few."""

    possible_agents = ("diner_0", "diner_1")

    def __init__(self, holder, space=None):
        self.holder, self.space = holder, space or spaces.Discrete(6)

    def observation_space(self, agent):
        return spaces.Dict({"time": spaces.Box(0, 3, (1,))})

    def action_space(self, agent):
        return self.space

    def offer(self):
        def draw(count):
            return np.int8((self.luck.random(count) < 0.3) | (np.arange(count) == self.luck.integers(count)))

        is_one = isinstance(self.space, spaces.Discrete)
        self.masks = {it: draw(6) if is_one else tuple(map(draw, self.space.nvec)) for it in self.possible_agents}
        held = {"observation": {}, "info": {}}
        for agent, mask in self.masks.items():
            held["observation"][agent], held["info"][agent] = {"time": np.float32([self.time])}, {}
            held[self.holder][agent]["action_mask"] = mask
        return held["observation"], held["info"]

    def reset(self, seed=None, options=None):
        self.luck, self.time, self.agents = np.random.default_rng(seed), 0, list(self.possible_agents)
        return self.offer()

    def step(self, actions):
        rewards = {agent: np.sum(action) for agent, action in actions.items()}
        self.time += 1
        self.agents = self.agents if self.time < 3 else []
        observations, infos = self.offer()
        return observations, rewards, {}, {}, infos


@pytest.mark.parametrize("holder", ["observation", "info"])
@pytest.mark.parametrize(
    ("space", "options", "team"),
    [
        (None, None, "".join(f"all.action.a{it}: {it}\n" for it in range(6))),
        (None, [(it, 0) for it in range(6)], "all: (vector 9 0)"),
        (
            spaces.MultiDiscrete([2, 4]),
            None,
            "".join(f"all.action{part}.a{it}: {it}\n" for part, count in enumerate([2, 4]) for it in range(count)),
        ),
    ],
)
def test_a_team_takes_the_best_legal_action(holder, space, options, team):
    def highest_legal(_, agents, __):
        masks = {agent: env.masks[agent] if space else [env.masks[agent]] for agent in agents}
        return {agent: [np.flatnonzero(mask)[-1] for mask in parts] for agent, parts in masks.items()}

    env, world = Menu(holder, space), PettingZooWorld(partial(Menu, holder, space), actions=options)
    team, expected = evoteam.Team.parse(team, world), [play(env, seed, highest_legal) for seed in range(1, 9)]
    assert len(set(expected)) > 2
    assert [episode["reward"] for episode in evoteam.evaluate(world, team, episodes=8).episodes] == expected
    assert [play(env, seed, team.policy()) for seed in range(1, 9)] == expected

    observations, infos = env.reset(seed=1)
    alone = team(observations["diner_1"], "diner_1", infos["diner_1"])
    assert np.ravel(alone).tolist() == highest_legal(None, env.agents, None)["diner_1"]
    if holder == "info":
        with pytest.raises(evoteam.InputError, match="masks in infos"):
            team.policy()(observations)


class Leaver(ParallelEnv):
    """The scout leaves after one step of three, in which it gets a last observation. The walker earns its action."""

    possible_agents = ("scout_0", "walker_0")

    def observation_space(self, agent):
        return spaces.Box(-9, 9, (1,))

    action_space = observation_space

    def reset(self, seed=None, options=None):
        self.time, self.agents = 1, list(self.possible_agents)
        return dict.fromkeys(self.agents, np.float32([1])), {}

    def step(self, actions):
        self.time, before = self.time + 1, self.agents
        self.agents = ["walker_0"] if self.time <= 3 else []
        return dict.fromkeys(before, np.float32([self.time])), {"walker_0": actions["walker_0"][0]}, {}, {}, {}


def test_an_agent_that_has_left_neither_acts_nor_sends():
    world = PettingZooWorld(Leaver, facts={"scout": {"time": 0}})
    text = "all.scout.action0: 0\nall.walker.action0: heard_time\nstrategy:\nsend time to all walkers"
    team, env = evoteam.Team.parse(text, world), Recorder(Leaver)
    assert play(env(), 1, team.policy()) == evoteam.evaluate(world, team, episodes=1).episodes[0]["reward"] == 3 / 2
    assert [list(actions) for actions, _ in env.steps] == [["scout_0", "walker_0"], ["walker_0"], ["walker_0"]]
    policy = team.policy()
    with pytest.raises(evoteam.InputError, match="'scout_0' has left"):
        play(Leaver(), 1, lambda observations, *_: policy(observations))


def spread(agents, sensors=SENSORS, **arguments):
    return PettingZooWorld(partial(simple_spread_v4.parallel_env, N=agents), sensors, actions=MOVES, **arguments)


def test_a_team_acts_for_more_agents_than_its_world_has():
    text = "all: (+ mark heard_position)\nstrategy:\nsend position to all agents"
    small, large = (spread(agents, facts={"position": slice(2, 4)}) for agents in (3, 6))
    earned = play(simple_spread_v4.parallel_env(N=6), 1, evoteam.Team.parse(text, small).policy())
    assert earned == evoteam.evaluate(large, text, episodes=1).episodes[0]["reward"]


@pytest.mark.parametrize(
    ("sensors", "team", "words"),
    [
        (SENSORS, "all: mark  Agent1: velocity", "a program of its own"),
        (None, "all: (vector obs4 obs5)", "has 36 numbers"),
    ],
)
def test_a_team_that_cannot_act_for_more_agents_says_so(sensors, team, words):
    with pytest.raises(evoteam.InputError, match=words):
        play(simple_spread_v4.parallel_env(N=6), 1, evoteam.Team.parse(team, spread(3, sensors)).policy())


def test_every_environment_that_is_made_is_closed():
    made, closed = [], []

    def make():
        made.append(env := Leaver())
        env.close = lambda: closed.append(env)
        return env

    evoteam.evolve(PettingZooWorld(make), **TINY)
    assert len(made) > 1
    assert closed == made


def test_a_team_with_lambdas_pickles_and_knows_numbered_agents():
    world = PettingZooWorld(partial(Dropouts, spaces.Box(0, 9, (1,))), {"number": lambda seen: seen["grid"][0, 0]})
    team = pickle.loads(pickle.dumps(evoteam.Team.parse("all: 0  Agent1: (+ number 2)", world)))
    assert team({"grid": np.ones((2, 2)), "mood": 0}, 1).tolist() == [3]


def test_a_loaded_team_asks_for_its_world(tmp_path):
    best = evoteam.evolve(world := PettingZooWorld(Leaver), out=tmp_path, **TINY).best
    with pytest.raises(evoteam.InputError, match=r"Team.load\(folder, world\)"):
        evoteam.Team.load(tmp_path).policy()(Leaver().reset()[0])
    assert play(Leaver(), 1, evoteam.Team.load(tmp_path, world).policy()) == play(Leaver(), 1, best.policy())


def test_functions_read_an_observation_without_a_fixed_size():
    class Crowd(Leaver):
        def observation_space(self, agent):
            return spaces.Sequence(spaces.Discrete(9))

    world = PettingZooWorld(Crowd, {"count": len})
    team = "all.scout.action0: 0  all.walker.action0: count"
    assert evoteam.evaluate(world, team, episodes=1).episodes[0]["reward_walker"] == 3
    with pytest.raises(evoteam.InputError, match="no fixed size"):
        PettingZooWorld(Crowd)
