"""Embeds the image files that Markdown cells link to, since a page may make no request."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

MAX_TOTAL_BYTES = 20_000_000

_MIME_TYPES = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}


class ImageLoader:
    """Reads images from the first of `directories` that has them, up to `MAX_TOTAL_BYTES`."""

    def __init__(self, directories: Sequence[Path]) -> None:
        self._directories = directories
        self._remaining_bytes = MAX_TOTAL_BYTES

    def load_data_url(self, relative_url: str) -> str | None:
        """Return None if the file is missing, too large, or resolves outside its directory."""
        relative_path = Path(unquote(relative_url))
        mime_type = _MIME_TYPES.get(relative_path.suffix.lower())
        for directory in self._directories if mime_type else ():
            with suppress(OSError, ValueError):
                path = (directory / relative_path).resolve(strict=True)
                if path.is_relative_to(directory.resolve()) and path.is_file():
                    if (size := path.stat().st_size) > self._remaining_bytes:
                        return None
                    self._remaining_bytes -= size
                    return f"data:{mime_type};base64,{base64.b64encode(path.read_bytes()).decode()}"
        return None
