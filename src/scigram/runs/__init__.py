"""Run orchestration: configuration, freshness, lineage, cost estimation and pruning."""
