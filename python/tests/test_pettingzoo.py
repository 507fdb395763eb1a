"""Other people's PettingZoo environments as worlds."""

import pickle
from functools import partial

import numpy as np
import pytest
from gymnasium import spaces
from mpe2 import simple_speaker_listener_v4, simple_spread_v4
from pettingzoo import ParallelEnv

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
    observations, returns = env.reset(seed=seed)[0], dict.fromkeys(env.possible_agents, 0)
    while env.agents:
        observations, rewards, *_ = env.step(policy({agent: observations[agent] for agent in env.agents}))
        returns |= {agent: returns[agent] + reward for agent, reward in rewards.items()}
    return sum(returns.values()) / len(returns)


def each(act):
    return lambda observations: {agent: act(observation) for agent, observation in observations.items()}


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
        ({"make": simple_spread_v4.env}, "no ParallelEnv"),
        ({"sensors": {"far": slice(17, 19)}}, "has 18 numbers"),
        ({"sensors": {"robot": SENSORS}}, "known are agent"),
        ({"actions": MOVES[:4]}, "4 options"),
    ],
)
def test_bad_arguments_are_refused(arguments, words):
    with pytest.raises(evoteam.InputError, match=words):
        PettingZooWorld(**{"make": simple_spread_v4.parallel_env} | arguments)
