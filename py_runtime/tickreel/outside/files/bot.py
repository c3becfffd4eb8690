"""Under a bot: an overlay takes the app's writes, since random play must not spoil a save."""

from tickreel.outside.files.access import Asker, Use
from tickreel.outside.files.overlay import Overlay
from tickreel.outside.files.saves import SaveKeeper


class BotFiles(Overlay):
    """An overlay whose `keeper` sees the real files, which stay as the run found them."""

    def __init__(self, keeper: SaveKeeper) -> None:
        super().__init__(keeper.app)
        self.hidden, self._keeper = keeper.hidden, keeper

    def use(self, path: str, use: Use, asker: Asker | None) -> str:
        # A database is copied as it is opened, so the keeper would never see it change.
        self._keeper.use(path, "update" if use == "connect" else use, asker)
        return super().use(path, use, asker)
