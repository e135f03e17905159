from benchmarks.speed import racing


def test_the_race_agrees_with_an_exhaustive_run_at_a_fraction_of_its_tasks():
    agreement = racing.measure(racing.POPULATIONS["pass rates of 70 to 90%"], fleets=12)
    assert agreement.fleets_within >= 11 / 12
    assert agreement.tasks_asked <= 0.3
