"""How long the heap browser takes for a page."""

import html
import re
import statistics
import subprocess
import time
import urllib.request
from collections import Counter, defaultdict
from pathlib import Path
from typing import Iterator
from urllib.parse import parse_qs, urljoin, urlsplit

from places import LEAKLOOP

PAGES_OF_A_KIND = 12
FARTHEST_PAGE = 10**9  # The browser shows the last one instead.

_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def _kind_of(url: str) -> tuple[str, ...]:
    """Its route, and the tables that it sorts or pages."""
    parts = urlsplit(url)
    return (parts.path, *sorted(parse_qs(parts.query)))


def _fetch(url: str) -> tuple[str, float]:
    start = time.perf_counter()
    with _OPENER.open(url) as reply:
        return reply.read().decode(), time.perf_counter() - start


def _crawl(home: str) -> dict[str, list[float]]:
    """Follows a few links of each kind, and asks for the last page and a search of each route."""
    seconds: dict[str, list[float]] = defaultdict(list)
    kinds: Counter[tuple[str, ...]] = Counter()
    urls = [home]
    for url in urls:
        page, elapsed = _fetch(url)
        seconds[urlsplit(url).path].append(elapsed)
        links = [urljoin(home, html.unescape(each)) for each in re.findall('href="([^"#]+)', page)]
        if set(_kind_of(url)[1:]) <= {"token", "name"}:
            links += [f"{url}&page={FARTHEST_PAGE}", f"{url}&search=*e*"]
        for link in links:
            kind = _kind_of(link)
            is_simple = len(kind) <= 4 and link.startswith("http")
            if is_simple and link not in urls and kinds[kind] < PAGES_OF_A_KIND:
                kinds[kind] += 1
                urls.append(link)
    return seconds


def of_dump(dump: Path) -> Iterator[str]:
    start = time.perf_counter()
    with subprocess.Popen([LEAKLOOP, "serve", dump], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            home = server.stdout.readline().strip()
            _fetch(home)  # The URL comes before the indexing is done.
            yield f"serve {dump.name}: open after {time.perf_counter() - start:.1f} s"
            for route, times in _crawl(home).items():
                median, most = statistics.median(times) * 1e3, max(times) * 1e3
                yield f"  {route}: {len(times)} pages, median {median:.0f} ms, most {most:.0f} ms"
        finally:
            server.terminate()
