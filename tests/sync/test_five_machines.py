"""A few of the rounds that `scripts/benchmark soak` runs by the hundred."""

from support.five_machines import FiveMachines


def test_five_machines_end_equal_with_nothing_lost(tmp_path):
    machines = FiveMachines(tmp_path, seed=1)
    for _ in range(3):
        machines.round(actions=15)
