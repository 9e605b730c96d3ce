"""The page at `/`, in headless Chromium against a real server."""

import json
import re
import threading
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from counterplay.agents import Agent, Budget, Decision, StopReason, load_agent
from counterplay.agents.warmup import warm_up
from counterplay.games import BUILT_IN_GAMES, Position, load_game
from counterplay.protocol import LEVELS
from counterplay.server.ports import Ports
from counterplay.server.security import Tokens
from tests.server.harness import Race, server_thread

MARKUP = "<img src=x onerror='window.ran = 1'>"
LEGAL = '#stage [data-move][aria-disabled="false"]'
PATIENCE = 30_000  # milliseconds, for a busy machine
ENVELOPE_BYTES = 5
TOKEN = "sesame-0123456789abcdef"


class MarkedUp(Race):
    name = "marked_up"
    notation_help = MARKUP

    def diagram(self, state):
        return f"{MARKUP}\n<b>{state['total']}</b>"

    def move_name(self, state, move):
        return f'"><i>add: {move}</i>'

    def seat_name(self, seat):
        return f"<u>{seat}</u>"


class Late(Agent):
    """Answers when the test lets it, whether or not its call was cancelled."""

    spec = "late"
    default_budget = Budget(seconds=30)

    def __init__(self):
        self.begun, self.allowed, self.cancelled = (threading.Semaphore(0) for _ in range(3))

    def _decide(self, position, budget, seed, candidate_count, watch):
        self.begun.release()
        while not self.allowed.acquire(timeout=0.01):
            if watch.cancelled.is_set():
                self.cancelled.release()
                break
        return Decision(position.legal_moves[-1], StopReason.TIME_LIMIT)


LATE = Late()


@pytest.fixture(scope="module")
def served(browser):
    games = {"marked_up": MarkedUp(), "theirs": load_game("openspiel:kuhn_poker")}
    agents = {"late": LATE, "quick": load_agent("mcts:simulations=30")}
    warm_up([load_game(name) for name in BUILT_IN_GAMES], [agents["quick"]])
    with server_thread(games=games, agents=agents, ports=Ports(http_port=0), workers=2) as both:
        yield both


class Tab:
    """A page, with all that it has requested and every fault that it has raised."""

    def __init__(self, browser, url, **context):
        self.page = browser.new_page(reduced_motion="reduce", **context)
        self.page.set_default_timeout(PATIENCE)
        self.url, self.requests, self.faults = url, [], []
        self.page.on("request", lambda request: self.requests.append(request))
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("console", self._note_policy_breach)

    def _note_policy_breach(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def open(self, game, **query):
        self.requests.clear()
        query = {"game": game, "agent": "quick", "pace": 0, "seed": 7, **query}
        self.page.goto(f"{self.url}/?{urlencode(query)}")
        return self.page

    def sent(self, method):
        bodies = (each.post_data_buffer for each in self.requests if each.url.endswith(method))
        if method == "AnalyzePosition":
            return [json.loads(body[ENVELOPE_BYTES:])["request"] for body in bodies]
        return [json.loads(body) for body in bodies]

    def check(self):
        assert self.faults == []
        assert all(each.url.startswith(f"{self.url}/") for each in self.requests)


@pytest.fixture(scope="module")
def tabs(browser, served):
    expect.set_options(timeout=PATIENCE)
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "color_scheme": "dark"}
    return Tab(browser, served[0].url), Tab(browser, served[0].url, **phone)


@pytest.fixture
def desk(tabs):
    yield tabs[0]
    tabs[0].page.unroute_all()
    tabs[0].check()


@pytest.fixture
def phone(tabs):
    yield tabs[1]
    tabs[1].check()


def move(page, notation):
    return page.locator(f'{LEGAL}[data-move="{notation}"]')


def history(page):
    return page.locator("#history li")


def wait_for_turn(page):
    page.wait_for_selector(f"{LEGAL}, #play.over")


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_every_game_can_be_played_by_touch_on_a_phone(phone):
    page = phone.open("hearts:pass=none")
    for game in [None, *(name for name in BUILT_IN_GAMES if name != "hearts")]:
        if game:
            page.select_option("#game", game)
        button = page.locator(LEGAL).first
        notation = button.get_attribute("data-move")
        assert fits_the_screen(page), game
        button.tap()
        expect(page.locator("#history .seat-0").first).to_contain_text(notation)
        has_board = game not in ("gridworld", "bandit", "kuhn_poker", "leduc_poker")
        assert page.locator("#stage .board").count() == has_board


@pytest.mark.parametrize(
    ("spec", "notation"), [("go:size=5", "B4"), ("hex:size=5", "b4"), ("othello", "d3")]
)
def test_a_stone_lands_where_the_mouse_clicked(desk, spec, notation):
    page = desk.open(spec)
    page.click("#pause")
    place = move(page, notation).bounding_box()
    x, y = place["x"] + place["width"] / 2, place["y"] + place["height"] / 2
    page.mouse.click(x, y)
    stone = page.locator(".stone.placed").bounding_box()
    centre = stone["x"] + stone["width"] / 2, stone["y"] + stone["height"] / 2
    assert centre == pytest.approx((x, y), abs=2)
    assert desk.sent("RefereeGame")[-1] == {
        "game": spec,
        "seed": "7",
        "moves": [notation],
        "viewer": 0,
    }


@pytest.mark.parametrize("spec", ["go:size=19", "hex:size=19", "gomoku:size=19"])
def test_the_diagram_of_a_large_board_is_still_read_as_a_grid(desk, spec):
    """The page reads column names, and rows of a label and marks. Labels differ in width here."""
    page, start = desk.open(spec), Position.parse(load_game(spec))
    wait_for_turn(page)
    names = page.locator(".board [data-move]").evaluate_all("all => all.map(b => b.dataset.move)")
    assert sorted(names) == sorted(map(start.move_name, range(361)))


def test_a_move_with_no_cell_gets_a_button(desk):
    page = desk.open("hex:size=5,swap=true", seat=1)
    page.get_by_role("button", name="swap").click()
    expect(history(page).nth(1)).to_have_text("Blue: swap")


def test_a_whole_game_by_keyboard(desk):
    page = desk.open("tic_tac_toe", agent="late")
    wait_for_turn(page)
    page.focus("#game")
    page.keyboard.press("Tab")
    for keys in ([], ["ArrowRight"], ["ArrowDown", "ArrowRight", "ArrowUp"]):
        wait_for_turn(page)
        for key in [*keys, "Enter"]:
            page.keyboard.press(key)
        if len(keys) < 3:
            page.wait_for_selector('#seats .seat-1[aria-current="true"]')
            assert LATE.begun.acquire(timeout=30)
            LATE.allowed.release()
    expect(page.locator("#status")).to_have_text("You win.")
    assert history(page).all_text_contents() == ["X: a1", "O: c3", "X: b1", "O: b3", "X: c1"]
    expect(page.locator(":focus")).to_have_accessible_name("c1, X")
    page.keyboard.press("u")
    expect(history(page)).to_have_count(4)


@pytest.mark.parametrize("action", ["#undo", "#new-game"])
def test_an_answer_to_an_abandoned_position_is_not_played(desk, action):
    page = desk.open("connect_four", agent="late")
    move(page, "1").click()
    expect(page.locator("#status")).to_have_text("Yellow is thinking…")
    assert LATE.begun.acquire(timeout=30)
    page.click(action)
    assert LATE.cancelled.acquire(timeout=30)
    page.select_option("[name=agent]", "quick")
    move(page, "2").click()
    expect(history(page)).to_have_count(2)
    assert history(page).first.text_content() == "Red: 2"


def test_an_answer_that_came_before_an_undo_is_not_played_after_it(desk):
    page = desk.open("connect_four", pace=2)
    move(page, "1").click()
    expect(page.locator(".mark.chosen")).to_have_count(1)
    page.click("#undo")
    page.wait_for_timeout(2100)
    assert history(page).count() == page.locator(".mark, .stone").count() == 0


def test_a_hint_is_marked_on_the_board_and_undo_takes_back_both_moves(desk):
    # A lower level may play a move that it never weighed, and then shows no evaluation.
    page = desk.open("othello", agent="best", level="hard")
    wait_for_turn(page)
    assert page.locator("[name=level] option").all_text_contents() == [*LEVELS, "full"]
    with page.expect_request_finished(lambda request: request.url.endswith("AnalyzePosition")):
        page.click("#hint")
    expect(page.locator("#stage .mark")).to_have_count(4)
    expect(page.locator("#thought")).to_contain_text(re.compile(r"\d+% expected score for Black"))
    move(page, "d3").click()
    expect(history(page)).to_have_count(2)
    expect(page.locator("#thought")).to_contain_text("for White")
    assert page.locator("#stage .mark").count() == 0
    assert [each["level"] for each in desk.sent("AnalyzePosition")] == ["", "hard"]
    page.click("#undo")
    expect(page.locator(".stone")).to_have_count(4)
    expect(page.locator("#undo")).to_be_disabled()


def test_two_agents_can_be_watched_paused_and_stepped(desk):
    page = desk.open("tic_tac_toe", seat="watch", rival="random")
    page.wait_for_selector("#play.over")
    plies = history(page).count()
    asked = [each["agent"] for each in desk.sent("AnalyzePosition")]
    assert asked == (["quick", "random"] * 5)[:plies]
    for undone in (1, 2):
        page.click("#undo")
        expect(history(page)).to_have_count(plies - undone)
    expect(page.locator("#status")).to_contain_text("Paused")
    assert page.locator(".mark.chosen").count() == 1
    assert page.locator(LEGAL).count() == 0
    page.click("#step")
    expect(history(page)).to_have_count(plies - 1)


def shown_tiles(page):
    texts = [text or "." for text in page.locator(".tray [role=cell]").all_text_contents()]
    return "/".join(",".join(texts[row : row + 4]) for row in range(0, 16, 4))


def test_2048_takes_arrow_keys_and_swipes(phone, served):
    page = phone.open("2048")
    touch = page.context.new_cdp_session(page)
    made = page.locator("#history .seat-0")
    for count, direction in enumerate(["down", "left"], 1):
        move(page, direction).wait_for()
        page.keyboard.press(f"Arrow{direction.title()}")
        expect(made).to_have_count(count)
    for count, (direction, x, y) in enumerate([("up", 185, 260), ("right", 250, 335)], 3):
        move(page, direction).wait_for()
        path = [("Start", [{"x": 180, "y": 330}]), ("Move", [{"x": x, "y": y}]), ("End", [])]
        for phase, points in path:
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{phase}", "touchPoints": points})
        expect(made).to_have_count(count)
    table = served[1].referee("2048", "down left up right", seed=7)
    assert shown_tiles(page) == table.inspection.setup


def test_a_hand_of_hearts_shows_no_seat_anothers_cards(desk, served):
    page = desk.open("hearts", seat=1)
    cards = page.locator("#hand button")
    expect(page.locator("#pass")).to_be_disabled()
    for index in (0, 1, 2, 3, 0, 12):  # the fourth is one too many, and the first is put back
        cards.nth(index).press("Enter")
    passed = [cards.nth(index).get_attribute("data-move") for index in (1, 2, 12)]
    page.click("#pass")
    seen = []
    for held in range(13, 0, -1):
        page.wait_for_selector(f"{LEGAL}:not([aria-pressed])")
        assert cards.count() == held
        assert page.locator("#last-trick .playing-card").count() == (4 if held < 13 else 0)
        seen.append((history(page).count(), page.locator("main").inner_html()))
        page.locator(LEGAL).first.press("Enter")
    page.wait_for_selector("#play.over")

    moves = desk.sent("RefereeGame")[-1]["moves"]
    end = served[1].referee("hearts", moves, seed=7)
    assert moves[3:6] == passed
    points = [f"{26 - value:g}" for value in end.inspection.returns]
    assert page.locator("#seats strong").all_text_contents() == points

    def known_to(seat, event_count):
        """Its hand, the cards passed to it once all have passed, and those played."""
        received = moves[:12][3 * (seat - 1) :][:3] if event_count > 12 else []
        return {*end.hands[seat].split(), *received, *moves[12 : max(event_count - 3, 0)]}

    def cards_in(text):
        return set(re.findall(r"\b[2-9TJQKA][CDHS]\b", text))

    requests = desk.sent("ChooseMove")
    assert (len(requests), desk.sent("AnalyzePosition")) == (3 * 16, [])
    for request in requests:
        view = request["view"]
        assert request.keys() == {"game", "view", "agent", "level"}
        assert cards_in(json.dumps(request)) == known_to(view["seat"], len(view.get("events", [])))
    for event_count, markup in seen:
        assert cards_in(markup) == known_to(1, event_count)


def test_another_librarys_card_game_hides_the_agents_moves(desk):
    page = desk.open("OpenSpiel:kuhn_poker", seat=1, agent="random")
    page.locator(LEGAL).first.wait_for()
    assert page.locator("[name=agent] option").all_text_contents() == ["random", "late"]
    assert page.locator("#stage .moves button").all_text_contents() == ["Pass", "Bet"]
    expect(history(page)).to_have_text(["seat 0: ?"])


def test_a_users_game_is_shown_as_text(desk):
    page = desk.open("marked_up")
    page.click("#pause")
    page.get_by_role("button", name='"><i>add: 2</i>').click()
    expect(page.locator("#status")).to_have_text("Paused. <u>1</u> is to move.")
    assert page.text_content(".diagram") == f"{MARKUP}\n<b>2</b>"
    assert page.text_content("#help") == MARKUP
    assert history(page).all_text_contents() == ['<u>0</u>: "><i>add: 2</i>']
    expect(page.locator("#candidates")).to_contain_text("<i>add: ")
    assert page.locator("main :is(img, i, u), .diagram b").count() == 0


def test_a_bad_option_is_explained_and_the_address_keeps_a_good_one(desk):
    page = desk.open("hex")
    size = page.get_by_label("size")
    size.fill("<i>")
    size.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("<i>")
    size.fill("6")
    size.press("Enter")
    expect(page.locator(LEGAL)).to_have_count(36)
    expect(page.locator("#problem")).to_be_hidden()
    page.reload()
    expect(page.locator(LEGAL)).to_have_count(36)


def test_an_address_that_names_no_game_says_so(desk):
    page = desk.open("draughts")
    wait_for_turn(page)
    expect(page.get_by_role("alert")).to_contain_text("game=draughts is not on offer here.")


def test_a_game_goes_on_after_the_server_was_out_of_reach(desk):
    page = desk.open("mancala")
    page.route("**/AnalyzePosition", lambda route: route.abort(), times=1)
    move(page, "a2").click()
    expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached.")
    page.click("#retry")
    expect(page.locator("#status")).to_contain_text("North played")


def test_a_token_is_asked_for_and_kept_for_the_tab_only(browser):
    with server_thread(ports=Ports(http_port=0, tokens=Tokens([TOKEN]))) as (server, _):
        tab = Tab(browser, server.url)
        page = tab.open("tic_tac_toe", agent="random")
        for token, note in [("wrong", "It is kept"), (f" {TOKEN} ", "refused that token")]:
            expect(page.locator("dialog[open]")).to_contain_text(note)
            page.fill("#token", token)
            page.keyboard.press("Enter")
        wait_for_turn(page)
        page.reload()
        move(page, "b2").click()
        expect(history(page)).to_have_count(2)
        assert page.evaluate("[localStorage.length, document.cookie]") == [0, ""]
        assert not [each.url for each in tab.requests if TOKEN in each.url]
        tab.check()
