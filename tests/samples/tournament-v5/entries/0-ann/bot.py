from utils import PILE

from speed_agents import Bot


class MyBot(Bot):
    def choose(self, view):
        return max(view.moves, key=lambda move: move.pile == PILE)
