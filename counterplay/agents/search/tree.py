"""The search's memory. A node's record is followed at once by those of its edges."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from counterplay.agents.search.guide import NO_ADVICE, Advice
from counterplay.agents.search.settings import Settings, Traits
from counterplay.games.cards.dealer import DealTable
from counterplay.games.link import Link
from counterplay.jit import Floats, Ints
from counterplay.jit.records import record

Records = NDArray[Any]

# The index of the root. No edge leads to it, so as a child it means "none".
ROOT = 0
MAX_DEPTH = 512
# The link's slots: the position searched, the state of this simulation, and one for trying moves.
ROOT_STATE, STATE, SPARE_STATE = range(3)
SLOTS = 3
# In a node's `advice`: the guide has answered. Above zero is one more than a waiting leaf's index.
ADVISED = -1
# An appeal that no selection will pick.
NEVER = -1e30
ROOT_OF_LOG = np.sqrt(np.log(np.arange(4096).clip(1))).astype(np.float32)


NODE = record(
    32,
    seat="i2",
    proof="i2",  # 0 while unproved, else one more than the plies to the end
    visits="i4",
    count="i2",  # edges, best-rated first
    useful="i2",  # leading edges that are neither useless nor rated as lost
    width="i2",  # leading edges that selection considers
    tried="i2",  # leading edges that have had their first visit
    unproved="i2",
    advice="i2",
    best_proved="i4",  # an edge, or 0
    doubt="f4",  # the weight of `spread` in selection: exploration * sqrt(ln visits),
    # or once advised curiosity * sqrt(visits + 1)
    widen_at="f4",  # visits at which `width` next grows
)
EDGE = record(
    32,
    move="i4",
    child="i4",
    visits="i4",
    proof="i4",  # 0 while unproved, else the plies to the end, this move included
    mean="f4",  # for the seat that makes the move
    # Selection waits on these two, so backing up works them out in advance.
    appeal="f4",  # the mean and the bias, or NEVER once proved
    spread="f4",  # 1 / sqrt(visits), or once advised prior / (visits + 1)
    prior="f4",  # the rating, from -1 to 1; or the odds of a chance outcome, or by the guide
)
RAVE = record(8, mean="f4", visits="f4")
STEP = record(32, node="i8", edge="i8", seat="i8", key="i8")
ENTRY = record(16, key="i8", node="i4", stamp="i4")
LEAF = record(24, node="i8", depth="i8", seat="i8")
TALLY = record(
    88,
    seed="i8",
    used="i8",  # records
    simulations="i8",
    solved_at="i8",  # the simulations that it took to prove the root, or -1
    looped_to="i8",  # the node that this simulation came round to again, or -1
    lowest="f8",  # the bounds of values, given or met so far
    highest="f8",
    waiting="i8",  # leaves set aside for the guide
    walks="i8",  # since the first of them was
    forced="i8",  # the edge that the root must follow, or 0
    root_value="f8",  # by the guide
)


class Leaves(NamedTuple):
    """What is kept of each leaf while it waits. The first fields are those of `Advice`."""

    observation_size: int
    answer_size: int
    policy_at: int
    value_at: int
    q_at: int
    unit: float
    q_scale: float
    observations: NDArray[np.float32]  # (batch * observation_size,)
    answers: NDArray[np.float32]  # (batch * answer_size,)
    records: Records  # (batch,)
    paths: Records  # these four are `batch` times the search's own
    rewards: Floats
    values: Floats
    played: Ints

    @classmethod
    def make(cls, advice: Advice, batch: int, seats: int, moves: int) -> Self:
        return cls(
            *advice,
            observations=np.zeros(batch * advice.observation_size, np.float32),
            answers=np.zeros(batch * advice.answer_size, np.float32),
            records=np.empty(batch, LEAF),
            paths=np.empty(batch * (MAX_DEPTH + 1), STEP),
            rewards=np.empty(batch * MAX_DEPTH * seats),
            values=np.zeros(batch * seats),
            played=np.empty(batch * moves, np.int64),
        )


NO_LEAVES = Leaves.make(NO_ADVICE, 0, 0, 0)


class Search(NamedTuple):
    link: Link
    settings: Settings
    traits: Traits
    nodes: Records  # (capacity,)
    edges: Records  # the same memory as `nodes`
    rave: Records  # (capacity,) or empty
    available: NDArray[np.int32]  # the same; in a game with secrets, how often each move was legal
    deal: DealTable
    leaves: Leaves
    # (capacity * seats,): a proved node's or edge's values. In a game that can repeat, also an
    # unproved node's means.
    known: NDArray[np.float32]
    table: Records  # (a power of two,): the nodes by key
    stamp: int  # marks this search's entries, so the table is never cleared
    path: Records  # (MAX_DEPTH + 1,)
    rewards: Floats  # (MAX_DEPTH * seats,): paid at each step of the path
    values: Floats  # (seats,): what is being passed up
    paid: Floats  # (seats,): the returns when rewards were last collected
    ratings: Floats  # like `link.moves`
    tally: Records  # (1,)


_CACHE_LINE, _PAGE, _TOUCHED = 64, 4096, 16 << 20


class Arena:
    """Kept between searches, since the first touch of a page costs more than a simulation."""

    def __init__(self, megabytes: int) -> None:
        size = megabytes << 20
        entries = 1 << (size // 32 // ENTRY.itemsize).bit_length() - 1
        self.table = np.zeros(entries, ENTRY)
        spare = np.empty(size - self.table.nbytes, np.uint8)
        self.bytes = spare[-spare.ctypes.data % _CACHE_LINE :][: len(spare) - _CACHE_LINE]
        self.path = np.empty(MAX_DEPTH + 1, STEP)
        self.stamp = 0

    def touch(self) -> None:
        """Done while warming up, so that the first real search does not wait for pages."""
        self.table["stamp"][:: _PAGE // ENTRY.itemsize] = self.bytes[:_TOUCHED:_PAGE] = 0

    def carve(
        self, link: Link, settings: Settings, traits: Traits, deal: DealTable, leaves: Leaves
    ) -> Search:
        self.stamp += 1
        # RAVE and availability are never both in use, so they share their memory.
        seats, rave_size = traits.seats, RAVE.itemsize if settings.rave or traits.deck_size else 0
        aligned = self.bytes
        capacity = len(aligned) // (NODE.itemsize + rave_size + 4 * seats)
        rave_start = capacity * NODE.itemsize
        known_start = rave_start + capacity * rave_size
        bounds = traits.worst, traits.best
        return Search(
            link,
            settings,
            traits,
            nodes=np.frombuffer(aligned, NODE, capacity),
            edges=np.frombuffer(aligned, EDGE, capacity),
            rave=np.frombuffer(aligned, RAVE, capacity if rave_size else 0, rave_start),
            available=np.frombuffer(aligned, np.int32, capacity if rave_size else 0, rave_start),
            deal=deal,
            leaves=leaves,
            known=np.frombuffer(aligned, np.float32, capacity * seats, known_start),
            table=self.table,
            stamp=self.stamp,
            path=self.path,
            rewards=np.empty(MAX_DEPTH * seats),
            values=np.zeros(seats),
            paid=np.zeros(seats),
            ratings=np.empty(len(link.moves)),
            tally=np.array([(link.rng[0], 0, 0, -1, -1, *bounds, 0, 0, 0, 0)], TALLY),
        )


_idle_arenas: defaultdict[int, list[Arena]] = defaultdict(list)
_LAST_STAMP = 2**31 - 1


@contextmanager
def borrow_arena(megabytes: int) -> Iterator[Arena]:
    idle = _idle_arenas[megabytes]
    try:
        arena = idle.pop()
    except IndexError:
        arena = Arena(megabytes)
        arena.touch()
    try:
        yield arena
    finally:
        if arena.stamp < _LAST_STAMP:
            idle.append(arena)
