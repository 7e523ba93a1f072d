"""Two classes, each uniform in an ellipsoid, at seven levels of difficulty whose best accuracy is known."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betaincinv
from scipy.stats import special_ortho_group

# The fraction of each class that lies inside the other's ellipsoid. "random" is "separate" with random labels.
OVERLAP = {"separate": 0, "touching": 0, "25%": 0.25, "50%": 0.5, "75%": 0.75, "complete": 1, "random": 0}
LEVELS = tuple(OVERLAP)
_CHUNK_ROWS = 50_000


def get_bayes_accuracy(level: str) -> float:
    return 0.5 if level == "random" else 1 - OVERLAP[level] / 2


@dataclass(frozen=True)
class Scatter:
    """Two unit balls under one linear map, which stretches by 1 to 3 and rotates at random."""

    dims: int
    level: str
    seed: int

    @cached_property
    def centres(self) -> np.ndarray:
        """Of the two balls, before the map."""
        if self.level in ("separate", "random"):
            distance = 3.0
        else:  # two spherical caps make up the overlap
            distance = 2 * np.sqrt(1 - betaincinv((self.dims + 1) / 2, 0.5, OVERLAP[self.level]))
        direction = np.random.default_rng([self.seed, 1]).normal(size=self.dims)
        return np.outer([-distance / 2, distance / 2], direction / np.linalg.norm(direction))

    @cached_property
    def linear_map(self) -> np.ndarray:
        rotation = special_ortho_group.rvs(self.dims, random_state=self.seed) if self.dims > 1 else np.eye(1)
        return np.linspace(1, 3, self.dims)[:, None] * rotation

    def draw_sample(self, per_class: int, draw: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Points and labels, in random order."""
        rng = np.random.default_rng([self.seed, 2, draw, LEVELS.index(self.level)])
        y = rng.permutation(2 * per_class) % 2
        X = np.empty((len(y), self.dims), "float32")
        for start in range(0, len(y), _CHUNK_ROWS):
            ball = y[start : start + _CHUNK_ROWS]
            points = rng.normal(size=(len(ball), self.dims))
            radius = rng.random(len(ball)) ** (1 / self.dims)
            points *= (radius / np.linalg.norm(points, axis=1))[:, None]
            X[start : start + _CHUNK_ROWS] = (points + self.centres[ball]) @ self.linear_map
        return X, rng.permutation(y) if self.level == "random" else y

    def compute_radii(self, X: np.ndarray) -> np.ndarray:
        """A column for each ellipsoid: at most 1 where the point lies inside it."""
        return np.linalg.norm((X @ np.linalg.inv(self.linear_map))[:, None] - self.centres, axis=2)
