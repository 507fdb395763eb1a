"""Every metric of every episode equals bench/oracle.py's, at every SIMD level."""

from random import Random

import pytest

import oracle


def random_map(rng, agents, longest):
    width = rng.randint(3, longest)
    height = max(rng.randint(3, longest), -(-2 * agents // width))
    cells = list("0123456789"[:agents] + "abcdefghij"[:agents])
    cells += rng.choices(".#", [5, 1], k=width * height - len(cells))
    rng.shuffle(cells)
    return "".join("".join(cells[row * width : (row + 1) * width]) + "\n" for row in range(height))


@pytest.mark.parametrize("case", range(30))
def test_random_teams(evoteam, tmp_path, case):
    rng, agents = Random(case), case % 10 + 1
    maps = "\n".join(random_map(rng, agents, longest) for longest in (3, 6, 10, 64))
    team = oracle.random_team(rng, agents, depth=3, commands=True)
    (tmp_path / "maps.txt").write_text(maps)
    (tmp_path / "a.team").write_text(team)
    programs, seed = oracle.parse_team(team, agents), rng.getrandbits(32)
    expected = [oracle.episode(programs, map, seed + e) for e, map in enumerate(oracle.parse_maps(maps) * 2)]

    for level in ("avx512", "avx2", "sse", "scalar"):
        options = ["--maps", "maps.txt", "--seed", seed, "--repeats", 2, "--json"]
        episodes = evoteam("eval", "navigation-paper", "a.team", *options, EVOTEAM_SIMD=level)["episodes"]
        assert [{metric: episode[metric] for metric in expected[0]} for episode in episodes] == expected
