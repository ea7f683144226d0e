"""A crawl on Ray's workers. Each host is assigned to one worker, so its rate limits still hold."""

import time
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing

from scigram.services.cluster.execution import distribute_work
from scigram.services.cluster.options import RayOptions
from scigram.services.cluster.protocol import Shard
from scigram.services.download.client import FOREIGN_HOST, parse_url
from scigram.services.download.crawl import crawl_urls
from scigram.services.download.outcome import Outcome
from scigram.services.download.settings import DownloadSettings
from scigram.services.download.ssrf_resolver import RefusedError


def crawl_on_ray(urls: Sequence[str], settings: DownloadSettings) -> Generator[dict[str, Outcome]]:
    """Yield batches of outcomes by URL.

    The driver fetches a URL that redirects outside its worker's hosts, after the workers finish.
    """

    def crawl_shard(hosts: Shard) -> Iterator[dict[str, Outcome]]:
        return crawl_urls(list(hosts), settings, own_hosts=set(hosts.values()))

    hosts = {url: _parse_host(url) for url in urls}
    redirected_urls: list[str] = []
    with closing(distribute_work(settings, crawl_shard, hosts, _partition_by_host)) as batches:
        for batch in batches:
            outcomes = {}
            for url, outcome in batch.items():
                if outcome.rejected == FOREIGN_HOST:
                    redirected_urls.append(url)
                else:
                    outcomes[url] = outcome
            yield outcomes
    if redirected_urls:
        time.sleep(settings.host_interval)
        yield from crawl_urls(redirected_urls, settings)


def _parse_host(url: str) -> str | None:
    try:
        return parse_url(url).raw_host
    except RefusedError:
        return None


def _partition_by_host(hosts: Shard, options: RayOptions) -> list[Shard]:
    """Return one shard for each worker, as balanced as possible without splitting a host."""
    groups: dict[str | None, Shard] = defaultdict(dict)
    for url, host in hosts.items():
        groups[host][url] = host
    shards: list[Shard] = [{} for _ in range(min(options.workers, len(groups)))]
    for group in sorted(groups.values(), key=len, reverse=True):
        min(shards, key=len).update(group)
    return shards
