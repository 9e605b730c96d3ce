"""Keeps decisions until their returns are known, and then learns from them or stores them."""

from counterplay.jit import Floats, compiled, inlined
from counterplay.training.td.run import Run

# A value this many times above any possible return has run away.
_RUNAWAY = 100.0


@inlined
def _slot(run: Run, chain: int, age: int) -> int:
    ring = len(run.pending) // len(run.chains)
    return int(chain * ring + (run.chains[chain].first + age & ring - 1))


@inlined
def remember(run: Run, chain: int, sign: float, choice: int) -> None:
    choices, room = run.choices, run.model.layout.room
    slot, which = _slot(run, chain, run.chains[chain].length), choices.lists[choice]
    run.chains[chain].length += 1
    entry = run.pending[slot]
    entry.sign, entry.constant, entry.count = sign, choices.constants[choice], choices.counts[which]
    entry.reward, entry.decay, entry.row = 0.0, 1.0, run.tally[0].taken_row
    for index in range(entry.count):
        run.indices[slot * room + index] = (
            choices.indices[which * room + index] + choices.columns[choice]
        )
        run.amounts[slot * room + index] = choices.amounts[which * room + index]


@inlined
def credit(run: Run, gains: Floats) -> None:
    """Pays one step's gains to the latest decision of each chain."""
    for chain in range(len(run.chains)):
        if run.chains[chain].length:
            entry = run.pending[_slot(run, chain, run.chains[chain].length - 1)]
            entry.reward += entry.decay * gains[chain]
            entry.decay *= run.model.layout.discount
            run.tally[0].largest = max(run.tally[0].largest, abs(gains[chain]), abs(entry.constant))


@compiled
def settle(run: Run, chain: int, count: int, ahead: float, next_sign: float) -> None:
    """Learns from a chain's oldest `count` decisions, with `ahead` as the value after its latest.

    `next_sign` is 0 if that value is final, or else the sign of the decision that gave it.
    """
    target = ahead
    for age in range(run.chains[chain].length - 1, -1, -1):
        slot = _slot(run, chain, age)
        target = run.pending[slot].reward + run.pending[slot].decay * target
        if age < count and len(run.log.transitions):
            _store(run, slot, target, next_sign)
        elif age < count:
            _update(run, slot, run.pending[slot].sign * target)
    run.chains[chain].first += count
    run.chains[chain].length -= count


@compiled
def abandon(run: Run) -> None:
    """For an episode whose rest is unknown: each chain ends in the value of its latest decision."""
    for chain in range(len(run.chains)):
        earlier = run.chains[chain].length - 1
        if earlier > 0:
            slot = _slot(run, chain, earlier)
            sign, value = run.pending[slot].sign, run.pending[slot].constant + _learned(run, slot)
            run.chains[chain].length = earlier
            settle(run, chain, earlier, sign * value, sign)


@inlined
def _learned(run: Run, slot: int) -> float:
    first, learned = slot * run.model.layout.room, 0.0
    for place in range(first, first + run.pending[slot].count):
        learned += run.model.weights[run.indices[place]] * run.amounts[place]
    return learned


@inlined
def _update(run: Run, slot: int, target: float) -> None:
    method, tally, weights, entry = run.method, run.tally[0], run.model.weights, run.pending[slot]
    first = slot * run.model.layout.room
    learned, size = _learned(run, slot), 0.0
    for place in range(first, first + entry.count):
        size += run.amounts[place] * run.amounts[place]
    error, step = target - entry.constant - learned, method.step_size
    if not abs(learned) <= _RUNAWAY * (1 + tally.largest) * method.reach:
        tally.diverged = 1
    if method.step_decay:
        step *= method.step_decay / (method.step_decay + tally.steps)
    if len(run.visits) and entry.count:
        run.visits[run.indices[first]] += 1
        if method.averaging:
            step = max(step, run.visits[run.indices[first]] ** -method.averaging)
    # Divided by the features' size, a step of 1 just closes the error, however many there are.
    for place in range(first, first + entry.count):
        weights[run.indices[place]] += step * error * run.amounts[place] / size
    tally.errors += abs(error)
    tally.updates += 1


@compiled
def log_choices(run: Run, count: int, taken: int) -> None:
    log, choices, tally, room = run.log, run.choices, run.tally[0], run.model.layout.room
    # Only a method that seeks the best policy needs the moves that were not made.
    lowest, count = (0, count) if run.method.off_policy else (taken, 1)
    if max(tally.rows + count, log.starts[tally.rows] + count * room) >= len(log.indices):
        tally.is_full = 1
        return
    tally.first_row, tally.taken_row = tally.rows, tally.rows + taken - lowest
    for choice in range(lowest, lowest + count):
        end, first = log.starts[tally.rows], choices.lists[choice] * room
        for place in range(first, first + choices.counts[choices.lists[choice]]):
            log.indices[end] = choices.indices[place] + choices.columns[choice]
            log.amounts[end] = choices.amounts[place]
            end += 1
        log.constants[tally.rows], log.starts[tally.rows + 1] = choices.constants[choice], end
        tally.rows += 1


@compiled
def _store(run: Run, slot: int, target: float, next_sign: float) -> None:
    tally, entry = run.tally[0], run.pending[slot]
    step = run.log.transitions[tally.transitions]
    step.row, step.factor = entry.row, entry.sign * entry.decay * next_sign
    step.reward = entry.sign * (entry.reward if next_sign else target)
    step.first, step.end, step.taken = tally.first_row, tally.rows, tally.taken_row
    tally.transitions += 1
