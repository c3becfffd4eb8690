"""Empties its news when asked for a snapshot."""


class BusySnapshot:
    def __init__(self):
        self.news = []

    def step(self, tick):
        self.news.append(tick.number)

    def snapshot(self):
        news = list(self.news)
        self.news.clear()  # snapshot: snapshot() changes BusySnapshot.news
        return news
