"""Histograms of oriented gradients (Dalal and Triggs, 2005), then a linear SVM."""

import cv2
import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC


def compute_hog_features(images: np.ndarray) -> np.ndarray:
    """For square uint8 images: 9 orientations in a 4×4 grid of cells, normalised in blocks of 2×2."""
    side = images.shape[1]
    cell = side // 4
    descriptor = cv2.HOGDescriptor(
        (side, side), (2 * cell, 2 * cell), (cell, cell), (cell, cell), 9, _gammaCorrection=False
    )
    return np.array([descriptor.compute(image) for image in images])


def build_hog_svm() -> Pipeline:
    return make_pipeline(FunctionTransformer(compute_hog_features), LinearSVC())
