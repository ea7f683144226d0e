version: 1
disable_existing_loggers: false

formatters:
  plain:
    format: "%(asctime)s %(message)s"
    datefmt: "%H:%M:%S"

handlers:
  console:
    class: logging.StreamHandler
    formatter: plain

loggers:
  scigram:
    level: INFO
  kedro:
    level: WARNING
  # After a failure these repeat the error and advise --from-nodes. The same command resumes.
  kedro.runner:
    level: ERROR
  kedro.pipeline.node:
    level: CRITICAL
  # Under `python -m scigram` it warns of files for kedro-viz, which nobody asked for.
  kedro_viz.integrations:
    level: ERROR

root:
  level: WARNING
  handlers: [console]
