# The web. Nothing is searched or downloaded until a source is listed. See docs/reference/stages/web.md.

image_search:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.search.combined.SearchSources
  data_root: ${globals:data_root}
  sources: # uncomment any of these
    # - service: scigram.services.search.commons.Commons # set SCIGRAM_CONTACT to your email
    # - service: scigram.services.search.openverse.Openverse # 200 requests a day without a key
    # - service: scigram.services.search.duckduckgo.DuckDuckGo # needs retrieval.download.licenses: any
    # - service: scigram.services.search.url_list.UrlList
    #   path: data/01_raw/urls.csv # url and license, and optionally sha256, author, page, title

downloader:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.download.downloader.Downloader
  data_root: ${globals:data_root}
  allowed_hosts: [] # private hosts, IP addresses or networks that downloads may reach
  retry_round: 1 # raise it to try again the downloads that timed out or met a busy server
