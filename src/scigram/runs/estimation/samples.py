"""Samples of tables, and the weight of each row: how many rows of the full run it represents.

A sample of images applies to every table that has an image column, so that joins still match. Any
other sample is of one table, in whole groups if it has a group column.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from kedro.pipeline import Pipeline

from scigram.core.cost_drivers import get_cost_drivers

IMAGES = ":images"  # the key of the cutoff that all image tables share


@dataclass(frozen=True)
class SamplingColumns:
    """The columns that upstream nodes have declared in their `CostDrivers`, nearest first."""

    image: tuple[str, ...] = ()
    weight: tuple[str, ...] = ()
    group: tuple[str, ...] = ()


def resolve_sampling_columns(pipeline: Pipeline) -> dict[str, SamplingColumns]:
    """Return for each output the columns that its node declares or inherits from its inputs."""
    columns: dict[str, SamplingColumns] = {}
    for node in pipeline.nodes:
        drivers = get_cost_drivers(node.func)
        inherited = [columns[name] for name in node.inputs if name in columns]
        output_columns = SamplingColumns(
            image=_merge_names(drivers.image_column, [item.image for item in inherited]),
            weight=_merge_names(drivers.weight_column, [item.weight for item in inherited]),
            group=_merge_names(drivers.group_column, [item.group for item in inherited]),
        )
        columns |= dict.fromkeys(node.outputs, output_columns)
    return columns


@dataclass(frozen=True)
class Cutoff:
    """Keeps the rows whose hash is at most `max_hash`. Each then represents `factor` rows."""

    max_hash: float = np.inf
    factor: float = 1


@dataclass(frozen=True)
class SamplingState:
    """How a table was sampled: the cutoffs upstream of it, by table name or IMAGES."""

    cutoffs: Mapping[str, Cutoff] = field(default_factory=dict)
    scale: float = 1  # the weight of its rows, unless they name images


@dataclass(frozen=True)
class Sample:
    """The input tables of one node. Its cost is assumed to be proportional to the first."""

    tables: dict[str, pd.DataFrame]
    columns: Mapping[str, SamplingColumns]  # by dataset name
    scales: dict[str, float]
    cutoffs: dict[str, Cutoff]
    image_weights: dict[str, float]  # by SHA-256, before any cutoff of images
    active_keys: tuple[str, ...]  # of the cutoffs that apply here; the others are only passed on

    @classmethod
    def from_inputs(
        cls,
        inputs: dict[str, Any],
        columns: Mapping[str, SamplingColumns],
        states: Mapping[str, SamplingState],
        image_weights: dict[str, float],
    ) -> Sample:
        tables = {name: data for name, data in inputs.items() if isinstance(data, pd.DataFrame)}
        input_states = {name: states.get(name, SamplingState()) for name in inputs}
        cutoffs: dict[str, Cutoff] = {}
        for state in input_states.values():
            for key, cutoff in state.cutoffs.items():
                if key not in cutoffs or cutoff.max_hash < cutoffs[key].max_hash:
                    cutoffs[key] = cutoff
        scales = {name: input_states[name].scale for name in tables}
        sample = cls(tables, columns, scales, cutoffs, image_weights, (IMAGES, *list(tables)[:1]))
        for name in tables.keys() - states.keys():  # saved tables, which are complete
            sample._register_images(name, tables[name], 1)
        return sample

    @property
    def has_row_cutoffs(self) -> bool:
        """Whether a table without images was sampled, here or upstream."""
        return any(key != IMAGES for key in self.cutoffs)

    @property
    def scale(self) -> float:
        """The ratio of the full run's work to this sample's."""
        if not self.tables:
            return 1
        first_name = next(iter(self.tables))
        if self._find_weight_column(first_name):
            weights = self.compute_row_weights(first_name)
            return float(weights.mean()) if len(weights) else 1
        names = [name for name in self.tables if not self._find_weight_column(name)]
        return max(self.scales[name] * self._get_factor(name) for name in names)

    def select_inputs(self) -> dict[str, pd.DataFrame]:
        return {name: self.select_rows(name).reset_index(drop=True) for name in self.tables}

    def select_rows(self, name: str) -> pd.DataFrame:
        table, key = self.tables[name], self._get_cutoff_key(name)
        if key not in self.cutoffs or key not in self.active_keys:
            return table
        return table[~(self._hash_rows(name, table) > self.cutoffs[key].max_hash)]

    def downsample_rows(self, name: str, fraction: float) -> Sample:
        """Return a sample with `fraction` of the rows of table `name`, or of its images."""
        hashes = np.unique(self._hash_rows(name, self.select_rows(name)).dropna())
        if not len(hashes):
            return self
        count = min(max(round(fraction * len(hashes)), 1), len(hashes))
        key = self._get_cutoff_key(name)
        cutoffs = {key: Cutoff(hashes[count - 1], self._get_factor(key) * len(hashes) / count)}
        return replace(self, cutoffs=self.cutoffs | cutoffs, active_keys=(*self.active_keys, key))

    def rescale_weights(self, ratio: float) -> Sample:
        """Return a sample in which the factor of the last cutoff is multiplied by `ratio`."""
        key = self.active_keys[-1]
        cutoff = replace(self.cutoffs[key], factor=self.cutoffs[key].factor * ratio)
        return replace(self, cutoffs=self.cutoffs | {key: cutoff})

    def compute_row_weights(self, name: str) -> pd.Series:
        table = self.select_rows(name)
        if column := self._find_weight_column(name):
            return self.get_image_weights(table[column]) * self._get_factor(name)
        return pd.Series(self.scales[name] * self._get_factor(name), table.index)

    def get_image_weights(self, images: pd.Series) -> pd.Series:
        """Return the weight of each image. One that is never sampled, as a benchmark's, has 1."""
        weights = images.astype(object).map(self.image_weights).astype(float)
        return (weights * self._get_factor(IMAGES)).fillna(1)

    def register_output(self, name: str, output: Any, max_rows: int | None) -> SamplingState:
        """Return the state of `output`, and record the weights of images that are new in it."""
        scale, row_limit = self.scale, max_rows or np.inf
        if not isinstance(output, pd.DataFrame) or output.empty:
            return SamplingState(self.cutoffs, scale)
        column = self._find_image_column(name, output)
        if column is None:
            return SamplingState(self.cutoffs, min(scale, row_limit / len(output)))
        self._register_images(name, output, scale / self._get_factor(IMAGES))
        excess_ratio = self.get_image_weights(output[column]).sum() / row_limit
        if excess_ratio <= 1:
            return SamplingState(self.cutoffs, scale)
        cutoff = self.cutoffs.get(IMAGES, Cutoff())
        capped_cutoff = replace(cutoff, factor=cutoff.factor / excess_ratio)
        return SamplingState(self.cutoffs | {IMAGES: capped_cutoff}, scale)

    def _register_images(self, name: str, table: pd.DataFrame, weight: float) -> None:
        if column := self._find_image_column(name, table):
            for image in table[column].dropna().unique():
                self.image_weights.setdefault(image, weight)

    def _hash_rows(self, name: str, table: pd.DataFrame) -> pd.Series:
        """Return a reproducible number in [0, 1) for each row, or NaN for one with no image."""
        if column := self._find_image_column(name, table):
            return _hash_values(table[column].astype(object)).where(table[column].notna())
        row_hashes = _hash_values(table.index.to_series())
        if column := _find_column(table, self._get_columns(name).group):
            return _hash_values(table[column]) + row_hashes * 1e-7
        return row_hashes

    def _find_image_column(self, name: str, table: pd.DataFrame) -> str | None:
        return _find_column(table, self._get_columns(name).image)

    def _find_weight_column(self, name: str) -> str | None:
        columns = self._get_columns(name)
        weight_columns = columns.weight if self.image_weights else ()
        return _find_column(self.tables[name], [*weight_columns, *columns.image])

    def _get_columns(self, name: str) -> SamplingColumns:
        return self.columns.get(name, SamplingColumns())

    def _get_cutoff_key(self, name: str) -> str:
        return IMAGES if self._find_image_column(name, self.tables[name]) else name

    def _get_factor(self, key: str) -> float:
        return self.cutoffs[key].factor if key in self.cutoffs and key in self.active_keys else 1


def _merge_names(declared: str | None, inherited: list[tuple[str, ...]]) -> tuple[str, ...]:
    names = [declared] if declared else []
    names += [name for input_names in inherited for name in input_names]
    return tuple(dict.fromkeys(names))


def _find_column(table: pd.DataFrame, candidates: Iterable[str]) -> str | None:
    return next((column for column in candidates if column in table), None)


def _hash_values(values: pd.Series) -> pd.Series:
    return pd.util.hash_pandas_object(values, index=False) / 2**64
