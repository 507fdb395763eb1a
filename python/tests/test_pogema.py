"""The fleet world against real pogema 1.4.0, step for step.

Pogema pins a gymnasium that PettingZoo refuses, so `.ci/pogema` runs these in an environment of their own.
Elsewhere they are skipped.
"""

import numpy as np
import pytest

import evoteam
from evoteam import _native
from evoteam.fleet import pogema_policy

pogema = pytest.importorskip("pogema")

MODES = {"lifelong": "restart", "one-shot": "nothing"}
METRICS = {"avg_throughput": "throughput", "CSR": "solved", "ISR": "arrived", "SoC": "soc", "makespan": "makespan"}


def start(folder, plan, agents, mode, seed, steps):
    """Starts one episode both in evoteam and in pogema."""
    (folder / "plan.txt").write_text(plan)
    world = {"maps": folder / "plan.txt", "agents": agents, "mode": mode, "steps": steps}
    experiment = evoteam.Experiment("fleet", {"world": world})
    rules = {"on_target": MODES[mode], "collision_system": "soft", "obs_radius": 5, "max_episode_steps": steps}
    env = pogema.pogema_v0(pogema.GridConfig(map=plan, num_agents=agents, seed=seed, **rules))
    env.reset()
    return experiment, _native.FleetSimulator(experiment._setup, False, 0, seed), env


def race(ours, env, act):
    """Gives both the same actions, compares all that they say, and returns pogema's metrics under our names."""
    over, grid = False, env.unwrapped.grid
    while True:
        assert ours.positions() == [grid.get_agents_xy(ignore_borders=True), grid.get_targets_xy(ignore_borders=True)]
        if over:
            break
        actions = act()
        arrived, solved, over = ours.step(actions)
        _, _, terminated, truncated, infos = env.step(actions)
        assert (arrived, solved, over) == (
            env.unwrapped.was_on_goal,
            all(terminated),
            all(terminated) or all(truncated),
        )
    theirs = {METRICS[name]: value for name, value in infos[0]["metrics"].items() if name in METRICS}
    assert theirs and theirs.items() <= dict(ours.metrics()).items()
    return theirs


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("zoned", [False, True])
def test_random_crowded_episodes_agree(tmp_path, mode, zoned):
    rng = np.random.default_rng(1)
    for seed in range(40):
        # Pogema does not look whether a zone's goals can be reached, so those maps get no walls that could cut one off.
        signs = rng.choice(list("....@$!" if zoned else "...#"), rng.integers(4, 9, 2))
        signs[0, :3] = list("..$" if zoned else "...")
        signs[1::2, 1::2] = np.where(rng.random(signs[1::2, 1::2].shape) < 0.3, "#", signs[1::2, 1::2])
        room = min(np.isin(signs, list(it)).sum() for it in (".@", ".$")) if zoned else (signs == ".").sum() // 3
        agents = max(1, int(room))
        _, ours, env = start(tmp_path, "\n".join(map("".join, signs)), agents, mode, seed, 60)
        race(ours, env, lambda agents=agents: rng.integers(5, size=agents).tolist())


@pytest.mark.parametrize(("mode", "team"), [("lifelong", "evolved"), ("one-shot", "evolved-one-shot")])
def test_an_evolved_team_scores_in_pogema_as_it_does_here(tmp_path, mode, team):
    generated = evoteam.Experiment("fleet")._setup
    for seed in range(6):
        drawn = _native.FleetSimulator(generated, True, seed, seed)
        plan = "\n".join(map("".join, np.where(drawn.walls(), "#", ".")))
        experiment, ours, env = start(tmp_path, plan, len(drawn.positions()[0]), mode, seed, 128)
        theirs = race(ours, env, pogema_policy(team, env, seed))
        episode = evoteam.evaluate(experiment, evoteam.Team.load(team, experiment), seed=seed, episodes=1).episodes[0]
        assert theirs.items() <= episode.items()


def test_other_rules_and_stale_policies_are_refused(tmp_path):
    with pytest.raises(evoteam.InputError, match="soft"):
        pogema_policy("evolved", pogema.pogema_v0(pogema.GridConfig()))
    near_sighted = pogema.pogema_v0(pogema.GridConfig(collision_system="soft", on_target="restart", obs_radius=4))
    near_sighted.reset()
    with pytest.raises(evoteam.InputError, match="obs_radius=4"):
        pogema_policy("evolved", near_sighted)
    _, _, env = start(tmp_path, "....\n....", 2, "lifelong", 0, 8)
    act = pogema_policy("evolved", env)
    env.reset()
    with pytest.raises(evoteam.InputError, match="has been reset"):
        act()
