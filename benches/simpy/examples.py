"""Times two of the example scenes beside SimPy models of the same systems.

    pip install simpy
    python benches/simpy/examples.py target/release/flowgate

The SimPy models are as lean as we could write them, and keep only the counts that show that the two sides agree.
"""

import json
import os
import random
import subprocess
import sys
import time
from collections import deque
from pathlib import Path

import simpy

SCENES = Path(__file__).parents[2] / "scenes"
SIMPY_RUNS, FLOWGATE_RUNS, TIMINGS = 40, 200, 3


def machine_shop():
    """The parts that ten machines make in four weeks. Each machine is a process, so a part is a single timeout."""
    env = simpy.Environment()
    fitter = simpy.PreemptiveResource(env)
    parts = 0

    def machine():
        nonlocal parts
        uptime = random.expovariate(1 / 300)
        while True:
            work = max(0.0, random.gauss(10, 2))
            while work > uptime:
                yield env.timeout(uptime)
                work -= uptime
                with fitter.request(priority=0) as turn:
                    yield turn
                    yield env.timeout(30)
                uptime = random.expovariate(1 / 300)
            yield env.timeout(work)
            uptime -= work
            parts += 1

    def chores():
        while True:
            work = 30
            while work > 0:
                with fitter.request(priority=1) as turn:
                    yield turn
                    start = env.now
                    try:
                        yield env.timeout(work)
                        work = 0
                    except simpy.Interrupt:
                        work -= env.now - start

    for _ in range(10):
        env.process(machine())
    env.process(chores())
    env.run(until=4 * 7 * 24 * 60)
    return parts


def multi_skill_calls():
    """The calls that two teams answer in six hours. Each call is a process."""
    env = simpy.Environment()
    busyness = random.gammavariate(28.7, 1 / 28.7)
    staff, busy = [(12, 18, 9), (15, 20, 11)], [0, 0]
    line = deque()
    period = served = 0

    def offer(team):
        while busy[team] < staff[team][period]:
            first = next((waiting for waiting in line if team in waiting[0]), None)
            if first is None:
                return
            line.remove(first)
            busy[team] += 1
            first[1].succeed(team)

    def call(teams):
        nonlocal served
        talk = random.expovariate((0.5, 0.6, 0.4)[period])
        team = next((team for team in teams if busy[team] < staff[team][period]), None)
        if team is None:
            answer = env.event()
            line.append((teams, answer))
            yield answer | env.timeout(random.expovariate((0.3, 0.4, 0.2)[period]))
            if not answer.triggered:
                line.remove((teams, answer))
                return
            team = answer.value
        else:
            busy[team] += 1
        yield env.timeout(talk)
        served += 1
        busy[team] -= 1
        offer(team)

    def arrivals(teams, rates):
        for end, rate in zip((120, 240, 360), rates):
            while env.now + (gap := random.expovariate(busyness * rate)) < end:
                yield env.timeout(gap)
                env.process(call(teams))
            yield env.timeout(end - env.now)

    def periods():
        nonlocal period
        for next_period in (1, 2):
            yield env.timeout(120)
            period = next_period
            offer(0)
            offer(1)

    env.process(periods())
    env.process(arrivals((0,), (4.2, 5.3, 3.2)))
    env.process(arrivals((0, 1), (5.1, 4.3, 4.8)))
    env.process(arrivals((1,), (6.3, 5.2, 4.8)))
    env.run()
    return served


def time_simpy(model):
    """The CPU seconds of a run, and the mean count."""
    random.seed(1)
    start = time.process_time()
    counts = [model() for _ in range(SIMPY_RUNS)]
    return (time.process_time() - start) / SIMPY_RUNS, sum(counts) / SIMPY_RUNS


def time_flowgate(binary, scene, measure):
    """The same for a whole command, which keeps every measure."""
    command = [binary, "run", SCENES / f"{scene}.ron", "--runs", str(FLOWGATE_RUNS), "--threads", "1", "--json"]
    before = os.times()
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return seconds / FLOWGATE_RUNS, report["measures"][measure]["mean"]


for model, measure in [(machine_shop, "make.count"), (multi_skill_calls, "served.count")]:
    theirs, their_count = min(time_simpy(model) for _ in range(TIMINGS))
    ours, our_count = min(time_flowgate(sys.argv[1], model.__name__, measure) for _ in range(TIMINGS))
    print(f"{model.__name__}: {measure} is {their_count:.0f} in SimPy and {our_count:.0f} in Flowgate")
    print(f"  a run takes {theirs * 1e3:.1f} ms and {ours * 1e3:.2f} ms, which is {theirs / ours:.0f} times as fast")
