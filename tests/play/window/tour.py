"""A walk through the whole game, for the layout test and for screenshots."""


def tour(game):
    """Stops on every screen, and on every part of those that scroll. It needs `decks.SURE_WIN`."""
    game.wait(500)
    yield "title"
    for page in ("More opponents", "Ladder", "Profiles", "Settings", "Records", "How to play"):
        game.click(page)
        for _ in range(5 if page == "How to play" else 1):
            yield page
            scroll = game.screen.controls.scroll
            while scroll.offset < scroll.limit:
                game.press("pagedown")
                yield page
            game.press("right")
        game.press("escape")
    game.click("Watch")
    yield "watching"
    game.press("escape")
    game.click("Guided game")
    game.wait(400)
    yield "guided game"
    game.run_out_the_stock()
    yield "result"
    game.click("Next rung")
    game.app.change(strict=True)
    game.press("5")
    game.wait(400)
    yield "locked"
    game.wait(600)
    game.run_out_the_stock()
    game.wait(600)
    yield "result"
    game.click("Save")
    yield "saving"
    game.press("escape", "escape")
    for answer in ("Play", "Practise"):
        game.click("Daily deal")
        yield "daily deal"
        game.click(answer)
        game.press("1", "2", "3")
        game.wait(200)
        yield "run"
        game.press("n")
        yield "leaving"
        game.press("enter", "4", "5", *"12345" * 2, "1", "2", "3")
        yield "last cards"
        game.press("4", "5")
        game.wait(400)
        yield "result"
        game.press("escape")
    for start in ("Play", "Two players"):
        game.click(start)
        if start == "Two players":
            game.click("Handicap: Player 2")
            yield "seating"
            game.click("Start")
            game.wait(400)
            yield "countdown"
            game.count_in()
        game.press("p", "h")
        game.wait(400)
        yield start
        game.press("escape")
        yield "menu"
        game.click("Resume")
        game.count_in()
        game.run_out_the_stock()
        yield "result"
        game.press("r")
        yield "review"
        game.click("Figures")
        yield "figures"
        game.press("w")
        game.wait(100)
        yield "viewer"
        game.press("escape")
        game.press("escape", "escape")
    game.click("Records")
    for tab in ("Progress", "Games"):
        game.click(f"Show: {tab}")
        yield tab
    game.click("Delete game 1")
    yield "deleting"
    game.press("escape", "escape")
    game.click("Profiles")
    game.click("New profile")
    game.type("Wilhelmina")
    yield "naming"
    game.press("enter")
    game.click("Profiles")
    yield "two profiles"
    game.drop("bot.py")
    yield "question"
