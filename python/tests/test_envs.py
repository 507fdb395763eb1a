"""The built-in worlds as PettingZoo environments."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from pettingzoo.test import api_test, seed_test

import evoteam
from evoteam.envs import GridEnv

WORLDS = ["navigation", "tiles", "negotiation", "pursuit"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("continuous", [False, True])
@pytest.mark.parametrize("world", WORLDS)
def test_pettingzoo_has_no_complaint(world, continuous):
    api_test(GridEnv(world, continuous_actions=continuous), num_cycles=100)
    seed_test(lambda: GridEnv(world, continuous_actions=continuous), num_cycles=50)


@pytest.mark.parametrize("world", WORLDS)
def test_a_team_scores_as_it_does_in_the_engine(world):
    # In navigation the parts add up for arrivals alone: all agents are paid for speed, and for progress.
    experiment = evoteam.Experiment(
        world, {"world.speed_bonus": 0, "world.progress_bonus": 0} if world == "navigation" else {}
    )
    env = pickle.loads(pickle.dumps(GridEnv(experiment, test=True)))
    team = evoteam.Team.parse(f"all: (+ (/2 last) (+ Rand {env.sensors[-1]}))", world)
    for number, episode in enumerate(evoteam.evaluate(experiment, team, seed=5, episodes=6).episodes):
        env.reset(seed=episode.pop("seed"), options={"map": number})
        returns = dict.fromkeys(env.agents, 0)
        for agent in env.agent_iter():
            observation, reward, solved, timed_out, info = env.last()
            returns[agent] += reward
            env.step(None if solved or timed_out else team(observation, agent))
        assert info | {"map": episode["map"]} == episode
        assert solved == episode["solved"]
        assert (sum(returns.values()) if world == "navigation" else returns["agent_0"]) == episode["fitness"]


def test_the_picture_follows_the_moves():
    env = GridEnv("open-field", render_mode="ansi")
    env.reset(seed=1)
    before = env.render()
    for action in [1, 0, 0, 0, 3]:
        env.step(action)
        if action == 1:
            assert env.render().index("0") == before.index("0") + 2
    assert env.render() == before


def test_bad_input_is_refused():
    with pytest.raises(evoteam.InputError, match="do not take turns"):
        GridEnv("wumpus")
    env = GridEnv()
    with pytest.raises(evoteam.InputError, match="call reset"):
        env.step(0)
    env.reset()
    with pytest.raises(evoteam.InputError, match="from 0 to 4"):
        env.step(-1)


def test_a_copy_goes_on_from_the_same_state_on_any_thread():
    def walk(env, turns):
        return [env.step(turn % 5) or (env.agent_selection, env.last()[0].tolist()) for turn in range(turns)]

    env = GridEnv("pursuit")
    env.reset(seed=1)
    walk(env, 7)
    twin = copy.deepcopy(env)
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(walk, twin, 20).result() == walk(env, 20)
