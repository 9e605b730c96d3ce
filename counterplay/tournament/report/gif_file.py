"""Encodes a GIF a picture at a time. Pillow's own writer holds every picture in memory."""

from collections.abc import Iterable, Iterator
from itertools import islice

from PIL import GifImagePlugin, Image, ImageChops

MOST_SECONDS = 300
MOST_BYTES = 16_000_000
# A GIF counts time in hundredths of a second, and browsers slow any picture shown for less than 2.
_TICKS_A_SECOND, _FEWEST_TICKS = 100, 2
_CLOSING_TICKS = 100
_TRAILER = b";"


def encode_gif(pictures: Iterable[Image.Image], rate: float) -> bytes:
    """Shows `rate` RGB or grey pictures of one size a second, until either limit is reached."""
    content, earlier = bytearray(), None
    for picture, ticks in _timed(islice(pictures, max(1, int(MOST_SECONDS * rate))), rate):
        changed = earlier and ImageChops.difference(earlier, picture).getbbox()
        box = changed or (0, 0, *picture.size)
        # Greys already fit a palette, and choosing one takes longer than all the rest.
        patch = picture.crop(box)
        patch = patch.convert("P") if patch.mode == "L" else patch.quantize()
        if not content:
            content += b"".join(GifImagePlugin.getheader(patch.copy(), info={"loop": 0})[0])
        settings = {"duration": ticks * 1000 // _TICKS_A_SECOND, "include_color_table": True}
        data = b"".join(GifImagePlugin.getdata(patch, box[:2], disposal=1, **settings))
        if earlier and len(content) + len(data) >= MOST_BYTES:
            break
        content += data
        earlier = picture
    return bytes(content + _TRAILER)


def _timed(pictures: Iterable[Image.Image], rate: float) -> Iterator[tuple[Image.Image, int]]:
    """Each picture that differs from the last, and how long it stays. Rounding does not add up."""
    shown, since, now = None, 0, 0
    for index, picture in enumerate(pictures):
        now = round(index * _TICKS_A_SECOND / rate)
        if shown and now - since >= _FEWEST_TICKS and picture != shown:
            yield shown, now - since
            shown, since = picture, now
        elif not shown or now - since < _FEWEST_TICKS:
            shown = picture
    if shown:
        yield shown, now - since + _CLOSING_TICKS
