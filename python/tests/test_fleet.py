"""The fleet world as a PettingZoo environment, and its planner."""

import pickle

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

import evoteam
from evoteam.fleet import Planner
from evoteam.fleet_env import FleetEnv

MODES = ["lifelong", "one-shot"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("mode", MODES)
def test_pettingzoo_has_no_complaint(mode):
    settings = {"world.mode": mode, "world.steps": 20, "world.agents": 12}
    parallel_api_test(FleetEnv("fleet", settings), num_cycles=50)
    parallel_seed_test(lambda: FleetEnv("fleet", settings), num_cycles=50)


@pytest.mark.parametrize("mode", MODES)
def test_a_team_scores_as_it_does_in_the_engine(mode):
    experiment = evoteam.Experiment("fleet", {"world.mode": mode, "world.steps": 60, "channel.loss": 0.1})
    team, env = evoteam.Team.load("evolved", experiment), pickle.loads(pickle.dumps(FleetEnv(experiment, test=True)))
    for number, episode in enumerate(evoteam.evaluate(experiment, team, seed=5, episodes=9).episodes):
        env.reset(seed=episode["seed"], options={"map": number})
        planner, earned = Planner(team, env.walls, len(env.agents), episode["seed"]), 0
        while env.agents:
            actions = dict(zip(env.agents, planner(env.positions, env.goals), strict=True))
            _, rewards, _, _, infos = env.step(actions)
            earned += sum(rewards.values())
        metrics = infos["agent_0"] | {"messages": planner.messages / episode["turns"]}
        assert metrics | {"map": episode["map"], "seed": episode["seed"]} == episode
        assert earned == (round(60 * episode["throughput"]) if mode == MODES[0] else episode["solved"] * len(rewards))


def test_an_agent_sees_walls_agents_and_its_goal(tmp_path):
    (tmp_path / "plan.txt").write_text("0#......a\n.1.....b.")
    env = FleetEnv("fleet", {"world.maps": tmp_path / "plan.txt"}, render_mode="ansi")
    walls, agents, goal = env.reset(seed=1)[0]["agent_0"]
    assert walls[4:8, 4:8].tolist() == [[1, 1, 1, 1], [1, 0, 1, 0], [1, 0, 0, 0], [1, 1, 1, 1]]
    assert np.argwhere(agents).tolist() == [[5, 5], [6, 6]]
    assert np.argwhere(goal).tolist() == [[5, 10]]
    env.step({"agent_0": 2, "agent_1": 4})
    assert env.render() == ".#......o\n0.1....o."


def test_bad_input_is_refused():
    def planner(walls=((0, 0, 1), (0, 0, 0)), agents=2):
        return Planner("pibt", walls, agents)

    env, fine = FleetEnv("fleet", {"world.agents": 2}), [(0, 0), (1, 2)]
    for call, words in [
        (lambda: FleetEnv("navigation"), "fleet world"),
        (lambda: env.step({}), "call reset"),
        (lambda: env.reset() and env.step({"agent_0": 1}), "agent_1 needs an action"),
        (lambda: env.step({"agent_0": 5, "agent_1": 0}), "agent_0 needs an action"),
        (lambda: planner(walls="..#"), "2-D array"),
        (lambda: planner(agents=6), "from 1 to 5 agents"),
        (lambda: planner()([(0, 0)], fine), "a position for each of 2"),
        (lambda: planner()(fine, [(0, 2), (0, 0)]), "goal of agent 0"),
        (lambda: planner()([(0, 0), (-1, 0)], fine), "position of agent 1"),
        (lambda: planner()([(0, 0), (0, 0)], fine), "where another agent is"),
        (lambda: planner()([(0.5, 0), (0, 0)], fine), "whole numbers"),
    ]:
        with pytest.raises(evoteam.InputError, match=words):
            call()


def test_with_a_set_number_of_agents_it_suits_vector_environments():
    """Those want every possible agent in every episode, and make their copies by pickling."""
    env = FleetEnv("fleet", {"world.agents": 12})
    assert all(list(env.reset(seed=1, options={"map": it})[0]) == env.possible_agents for it in range(9))
    env.step(dict.fromkeys(env.agents, 1))
    twin, actions = pickle.loads(pickle.dumps(env)), dict.fromkeys(env.agents, 4)
    np.testing.assert_equal(twin.step(actions), env.step(actions))
