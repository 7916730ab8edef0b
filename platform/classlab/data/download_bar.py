"""The progress of a download, on standard error."""

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from classlab.contract.reader import check_size


class DownloadBar:
    """A Rich bar with the interface that pooch asks for. It also stops a download that grows too large."""

    def __init__(self, url: str) -> None:
        self.total = self._count = 0
        columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn()
        self._progress = Progress(*columns, TimeRemainingColumn(), console=Console(stderr=True))
        self._task = self._progress.add_task(f"Downloading {url.rsplit('/', 1)[-1]}")

    def update(self, size: int) -> None:
        """Count `size` more bytes."""
        self._count += size
        check_size("The download", bytes=max(self.total, self._count))
        self._progress.start()
        shown = min(self._count, self.total or self._count)  # pooch counts a short last chunk in full.
        self._progress.update(self._task, total=self.total or None, completed=shown)

    def reset(self) -> None:
        """Count from 0 again."""
        self._count = 0

    def close(self) -> None:
        """Leave the bar as it stands."""
        if self._progress.live.is_started:
            self._progress.stop()
