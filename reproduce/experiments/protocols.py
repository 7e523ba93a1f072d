"""The settings of the ICL experiments. docs/icl-paper.md gives the source of each."""

from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from icl.keras_learner import KerasLearner
from icl.keras_utils.backend import load_keras
from icl.noise import build_uniform_noise_matrix

CLASS_COUNT = 10


@dataclass(frozen=True)
class Protocol:
    note: str  # printed beside every result
    data: str
    network: str
    epochs: int
    batch_size: int
    images_per_second: int  # on one core without AVX-512, for the time estimate
    network_options: dict[str, Any] = field(default_factory=dict)
    dropout_noise: dict[str, Any] = field(default_factory=lambda: {"rate": 0.1, "drop_first": False})
    max_stage: int = 10

    def get_settings(self) -> dict[str, Any]:
        """The fields that determine a result."""
        return {name: value for name, value in asdict(self).items() if name not in ("note", "images_per_second")}

    def build_estimator(self, model: str = "base", noise: float = 0) -> KerasLearner:
        load_keras()
        from icl import models

        factory = partial(getattr(models, self.network), **self.network_options)
        noise_layers = {
            "dropout": partial(models.DropoutNoise, **self.dropout_noise),
            "true_noise": partial(models.TrueNoise, build_uniform_noise_matrix(noise, CLASS_COUNT).tolist()),
        }
        if model in noise_layers:
            factory = partial(models.with_noise_layer, base=factory, layer=noise_layers[model])
        return KerasLearner(factory, epochs=self.epochs, batch_size=self.batch_size)


MNIST = Protocol(
    "The paper's settings: 50,000 MNIST images, 20 epochs at a rate of 0.0001.",
    "mnist",
    "mnist_cnn",
    epochs=20,
    batch_size=50,
    images_per_second=1_100,
    network_options={"weight_scale": 0.1},
)
CIFAR = Protocol(
    "The paper's settings: 50,000 CIFAR-10 images, 100 epochs at a rate of 0.0001.",
    "cifar10",
    "cifar_cnn",
    epochs=100,
    batch_size=50,
    images_per_second=1_500,
    network_options={"crop": 28},
)
QUICK_MNIST = Protocol(
    "A reduced run: 12,000 MNIST images, a narrow network, 5 epochs, at most 2 stages after stage 0.",
    "mnist_sample",
    "mnist_cnn",
    epochs=5,
    batch_size=50,
    images_per_second=5_000,
    network_options={"filters": (8, 16), "hidden": 128, "learning_rate": 1e-3},
    max_stage=2,
)
QUICK_CIFAR = replace(
    QUICK_MNIST,
    note="A reduced run that only tests the script: a narrow CIFAR-10 network on 12,000 padded MNIST images, 4 epochs.",
    data="mnist_sample_as_cifar",
    network="cifar_cnn",
    epochs=4,
    max_stage=1,
)
