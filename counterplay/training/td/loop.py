"""The one loop: choose, bootstrap, move, collect."""

from counterplay.agents.learned.features import list_features, value_choices
from counterplay.agents.learned.model import (
    BEGIN,
    IS_TRUNCATED,
    NO_ADVICE,
    NO_MORE,
    START,
    STATE,
    TEACH,
)
from counterplay.games.game import CHANCE, OVER
from counterplay.games.link import (
    APPLY,
    COPY,
    ESTIMATE,
    LEGAL_MOVES,
    RANDOM_PLAYOUT,
    RATE_MOVES,
    RETURNS,
    SUBGOALS,
    TO_MOVE,
    ask,
)
from counterplay.jit import compiled, inlined, kernel
from counterplay.jit.pointers import lighten
from counterplay.training.exploration import UCB, explore
from counterplay.training.td.credit import abandon, credit, log_choices, remember, settle
from counterplay.training.td.run import Run


@kernel
def learn(arrays: Run, steps: int) -> None:
    """Plays whole episodes, so that nothing of one is left to save when it returns."""
    run = lighten(arrays)
    tally = run.tally[0]
    while tally.steps < steps and not tally.diverged and not tally.is_full:
        before = tally.steps
        _play_episode(run)
        abandon(run)
        ask(run.link, RETURNS, STATE, 0)
        tally.returns += run.link.numbers[0]
        tally.episodes += 1
        tally.steps = max(tally.steps, before + 1)  # even an episode with no decision ends the run


@inlined
def _play_episode(run: Run) -> None:
    link, method, choices, tally = run.link, run.method, run.choices, run.tally[0]
    seat, moves, last_seat = _begin(run), 0, 0
    # Nothing is pending, so this only sets where gains and sub-goals are measured from.
    subgoals = _collect(run, seat, 0)
    while True:
        is_truncated = (
            seat == OVER and method.calls_python and ask(link, IS_TRUNCATED, STATE, 0) != 0
        )
        if seat == OVER and not is_truncated:
            _settle_all(run, False)
            return
        if seat == CHANCE or (is_truncated and run.model.layout.seats > 1):
            return  # the value from here is unknown, which is not the same as zero
        is_cut = moves >= method.move_limit
        if is_cut and method.scores_cutoff:
            _settle_all(run, True)
            return
        seat = last_seat = last_seat if is_truncated else seat
        count = value_choices(run.model, choices, link, seat)
        advice = (
            ask(link, TEACH, STATE, 0) if method.has_teacher and not is_truncated else NO_ADVICE
        )
        is_last = is_cut or is_truncated or advice == NO_MORE
        choice = _choose(run, count, advice)
        list_features(run.model, choices, link, seat, choice)
        if len(run.log.transitions):
            for index in range(count):
                list_features(run.model, choices, link, seat, index)
            log_choices(run, count, choice)
        if tally.is_full:
            return
        chain, sign = (0, 1.0 - 2 * seat) if method.is_duel else (seat, 1.0)
        _bootstrap(run, chain, sign, count, choice, is_last)
        if is_last:
            return
        if method.tracks_regret:
            _add_regret(run, count, choice)
        remember(run, chain, sign, choice)
        macro, move, part = (
            choices.actions[choice] - run.model.layout.actions,
            choices.moves[choice],
            0,
        )
        while move >= 0:
            seat = _through_chance(run, ask(link, APPLY, STATE, move))
            subgoals = _collect(run, seat, subgoals)
            moves, part, tally.steps = moves + 1, part + 1, tally.steps + 1
            move = _macro_move(run, macro, part) if macro >= 0 and seat >= 0 else -1


@compiled
def _begin(run: Run) -> int:
    link = run.link
    if run.method.calls_python:
        ask(link, BEGIN, STATE, run.tally[0].episodes)
    else:
        ask(link, COPY, STATE, START)
    for chain in range(len(run.chains)):
        run.chains[chain].first = run.chains[chain].length = 0
    for seat in range(len(run.paid)):
        run.paid[seat] = 0
    return _through_chance(run, ask(link, TO_MOVE, STATE, 0))


@inlined
def _through_chance(run: Run, seat: int) -> int:
    """A recorded game brings its own outcomes."""
    while seat == CHANCE and run.method.has_teacher:
        outcome = ask(run.link, TEACH, STATE, 0)
        if outcome == NO_MORE:
            return seat
        if outcome == NO_ADVICE:
            break
        seat = ask(run.link, APPLY, STATE, outcome)
    return ask(run.link, RANDOM_PLAYOUT, STATE, 0) if seat == CHANCE else seat


@inlined
def _choose(run: Run, count: int, advice: int) -> int:
    choices = run.choices
    for index in range(count if advice >= 0 else 0):
        if choices.actions[index] == advice:
            return index
    for index in range(count if run.exploration.rule == UCB else 0):
        which = choices.lists[index]
        entry = choices.indices[which] + choices.columns[index]
        # A move that ends the game has nothing to learn about it.
        run.spare[index] = run.visits[entry] if choices.counts[which] else 1e18
    values, steps = choices.values[:count], run.tally[0].steps
    return explore(run.exploration, steps, values, run.spare[:count], run.link.rng)


@inlined
def _bootstrap(run: Run, chain: int, sign: float, count: int, choice: int, is_last: bool) -> None:
    ahead = taken = run.choices.values[choice]
    for index in range(count if run.method.off_policy else 0):
        ahead = max(ahead, run.choices.values[index])
    waiting = run.chains[chain].length
    # What follows a move that is not the best says nothing of the best policy (Watkins).
    due = waiting if is_last or ahead > taken else int(waiting == run.method.horizon)
    if due:
        settle(run, chain, due, sign * ahead, sign)


@compiled
def _settle_all(run: Run, by_estimate: bool) -> None:
    if by_estimate:
        ask(run.link, ESTIMATE, STATE, 0)
    for chain in range(len(run.chains)):
        ahead = run.link.numbers[chain] - run.potentials[chain] if by_estimate else 0.0
        run.tally[0].largest = max(run.tally[0].largest, abs(ahead))
        settle(run, chain, run.chains[chain].length, ahead, 0.0)


@inlined
def _collect(run: Run, seat: int, subgoals: int) -> int:
    """Credits a step's rewards, real and added. Returns the most sub-goals reached so far."""
    link, method, gains = run.link, run.method, run.gains
    is_paid = method.running_rewards or seat == OVER
    if is_paid:
        ask(link, RETURNS, STATE, 0)
    for each in range(len(gains)):
        gains[each] = link.numbers[each] - run.paid[each] if is_paid else 0.0
        run.paid[each] += gains[each]
    if method.shapes:
        is_live = seat != OVER or ask(link, IS_TRUNCATED, STATE, 0) != 0
        if is_live:
            ask(link, ESTIMATE, STATE, 0)
        for each in range(len(gains)):
            potential = link.numbers[each] if is_live else 0.0
            gains[each] += run.model.layout.discount * potential - run.potentials[each]
            run.potentials[each] = potential
    if method.subgoal_reward:
        reached = max(subgoals, ask(link, SUBGOALS, STATE, 0))
        gains[0] += method.subgoal_reward * (reached - subgoals)
        subgoals = reached
    credit(run, gains)
    return subgoals


@compiled
def _macro_move(run: Run, macro: int, part: int) -> int:
    """The macro's next move, or -1 if it is done or that move is not legal."""
    place = run.model.macro_starts[macro] + part
    if place < run.model.macro_starts[macro + 1]:
        for index in range(ask(run.link, LEGAL_MOVES, STATE, 0)):
            if run.link.moves[index] == run.model.macro_moves[place]:
                return int(run.link.moves[index])
    return -1


@compiled
def _add_regret(run: Run, count: int, choice: int) -> None:
    """For a game whose ratings are its moves' true values."""
    link = run.link
    for index in range(count):
        link.moves[index] = run.choices.moves[index]
    ask(link, RATE_MOVES, STATE, count)
    best = link.numbers[choice]
    for index in range(count):
        best = max(best, link.numbers[index])
    run.tally[0].regret += best - link.numbers[choice]
