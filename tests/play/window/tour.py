"""A walk through the whole game, for the layout test and for screenshots."""


def tour(game):
    """Stops on every screen, and on every part of those that scroll. It needs `decks.SURE_WIN`."""
    game.wait(500)
    yield "title"
    for page in ("More opponents", "Settings", "Records", "How to play"):
        game.click(page)
        for _ in range(5 if page == "How to play" else 1):
            yield page
            scroll = game.screen.controls.scroll
            while scroll.offset < scroll.limit:
                game.press("pagedown")
                yield page
            game.press("right")
        game.press("escape")
    for start in ("Play", "Two players"):
        game.click(start)
        game.press("p", "h")
        game.wait(400)
        yield start
        game.press("escape")
        yield "menu"
        game.click("Resume")
        game.run_out_the_stock()
        yield "result"
        game.press("r")
        yield "review"
        game.press("w")
        game.wait(100)
        yield "viewer"
        game.press("escape")
        game.press("escape", "escape")
    game.click("Records")
    for tab in ("Progress", "Games"):
        game.click(f"Show: {tab}")
        yield tab
    game.drop("bot.py")
    yield "question"
