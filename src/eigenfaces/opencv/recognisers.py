"""The recognisers, under `cv2.face`'s names for methods and arguments."""

import math
import operator
import os
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from eigenfaces.errors import InputError, StoreError
from eigenfaces.opencv.collector import StandardCollector
from eigenfaces.opencv.inputs import checked_labels, grey, grey_stack
from eigenfaces.opencv.model import EIGEN, FISHER, NO_THRESHOLD, Model, ModelFile, project
from eigenfaces.opencv.reading import read_model_file
from eigenfaces.opencv.training import train_eigen, train_fisher
from eigenfaces.opencv.writing import write_model_file


class BasicFaceRecognizer(ABC):
    """What the two recognisers share. A call that fails leaves the recogniser as it was."""

    _kind: ClassVar[str]

    def __init__(self, num_components: int = 0, threshold: float = NO_THRESHOLD) -> None:
        self.setNumComponents(num_components)
        self.setThreshold(threshold)
        self._names: dict[int, str] = {}
        self._model: Model | None = None
        self._images: np.ndarray | None = None  # kept for `update`; a file holds none

    @classmethod
    def create(cls, num_components: int = 0, threshold: float = NO_THRESHOLD) -> Self:
        """0 components means all. `predict` answers -1 unless the distance is below `threshold`."""
        return cls(num_components, threshold)

    def train(self, src: Any, labels: Any) -> None:
        """Learn from images of one size and their integer labels, in place of what was learned before."""
        images = grey_stack(src)
        self._learn(images, checked_labels(labels, len(images)))

    def update(self, src: Any, labels: Any) -> None:
        """Add images, of new people or known ones."""
        if (model := self._model) is None:
            self.train(src, labels)
            return
        images = grey_stack(src, model.shape)
        labels = np.concatenate([model.labels, checked_labels(labels, len(images))])
        if self._images is not None:
            self._learn(np.concatenate([self._images, images]), labels)
        elif self._kind == EIGEN:
            self._learn(np.concatenate([model.rebuilt().reshape(-1, *model.shape), images]), labels)
        else:
            # Fisher's directions say too little about the old images to fit new ones.
            projections = np.concatenate([model.projections, project(model.mean, model.basis, images)])
            self._model = replace(model, projections=projections, labels=labels)

    def predict(self, src: Any) -> tuple[int, float]:
        """The nearest training image's label and distance, or -1 and the largest float past the threshold."""
        model = self._trained()
        found = model.nearest(grey(src, model.shape).ravel())
        return found if found[1] < self._threshold else (-1, NO_THRESHOLD)

    def predict_label(self, src: Any) -> int:
        return self.predict(src)[0]

    def predict_collect(self, src: Any, collector: StandardCollector) -> None:
        """Give the collector the distance to every training image."""
        if not isinstance(collector, StandardCollector):
            raise InputError("make the collector with eigenfaces.opencv.StandardCollector_create()")
        model = self._trained()
        collector.fill(model.labels.tolist(), model.distances(grey(src, model.shape).ravel()).tolist())

    def read(self, filename: str | os.PathLike[str]) -> None:
        """Load a model, with its threshold and label info, from a file of OpenCV's or of `write`."""
        model, threshold, names = read_model_file(filename)
        if model.kind != self._kind:
            other = "EigenFaceRecognizer" if model.kind == EIGEN else "FisherFaceRecognizer"
            raise StoreError(f"{filename}: holds the other kind of model; read it with {other}")
        # A model that kept every component goes on keeping all of them as it grows.
        most = len(model.labels if self._kind == EIGEN else np.unique(model.labels)) - 1
        self._wanted = len(model.basis) if len(model.basis) < most else 0
        self._model, self._images, self._components = model, None, len(model.basis)
        self._threshold, self._names = threshold, dict(names)

    def write(self, filename: str | os.PathLike[str]) -> None:
        """Save for OpenCV or `read`, as the name's ending says. Only an earlier model is overwritten."""
        write_model_file(filename, ModelFile(self._trained(), self._threshold, self._names))

    save = write

    def clear(self) -> None:
        """Forget the model and the images."""
        self._model, self._images, self._components = None, None, self._wanted

    def empty(self) -> bool:
        return self._model is None

    def getDefaultName(self) -> str:
        return self._kind

    def getNumComponents(self) -> int:
        return self._components

    def setNumComponents(self, val: int) -> None:
        """Takes effect at the next `train` or `update`."""
        self._components = operator.index(val)
        self._wanted = max(0, self._components)

    def getThreshold(self) -> float:
        return self._threshold

    def setThreshold(self, val: float) -> None:
        if math.isnan(val):
            raise InputError("the threshold is NaN; give a distance")
        self._threshold = float(val)

    def getLabelInfo(self, label: int) -> str:
        return self._names.get(label, "")

    def setLabelInfo(self, label: int, strInfo: str) -> None:
        if not isinstance(strInfo, str):
            raise InputError(f"a label's info must be text, not {type(strInfo).__name__}")
        self._names[checked_labels(label, 1).item()] = strInfo

    def getLabelsByString(self, str: str) -> np.ndarray | tuple[()]:
        """The labels whose info contains this text; an empty tuple if there is none."""
        found = sorted(label for label, name in self._names.items() if str in name)
        return np.array(found, np.int32) if found else ()

    def getLabels(self) -> np.ndarray | None:
        """(n,) int32."""
        return self._model.labels.copy() if self._model else None

    def getMean(self) -> np.ndarray | None:
        """(1, d)."""
        return self._model.mean[None].copy() if self._model else None

    def getEigenValues(self) -> np.ndarray | None:
        """(k, 1) for Eigen and (1, k) for Fisher."""
        return self._model.eigenvalue_matrix.copy() if self._model else None

    def getEigenVectors(self) -> np.ndarray | None:
        """(d, k): a direction in each column."""
        return self._model.basis.T.astype(np.float64, order="C") if self._model else None

    def getProjections(self) -> tuple[np.ndarray, ...]:
        """One (1, k) for each training image."""
        return tuple(self._model.projections[:, None].copy()) if self._model else ()

    @abstractmethod
    def _fit(self, images: np.ndarray, labels: np.ndarray) -> Model: ...

    def _learn(self, images: np.ndarray, labels: np.ndarray) -> None:
        model = self._fit(images, labels)
        self._model, self._images, self._components = model, images, len(model.basis)

    def _trained(self) -> Model:
        if self._model is None:
            raise InputError("the recogniser has no model yet; call train or read first")
        return self._model


class EigenFaceRecognizer(BasicFaceRecognizer):
    """The nearest training image in the space of the eigenfaces."""

    _kind = EIGEN

    def _fit(self, images: np.ndarray, labels: np.ndarray) -> Model:
        return train_eigen(images, labels, self._wanted)


class FisherFaceRecognizer(BasicFaceRecognizer):
    """The nearest training image along the directions that best tell the people apart."""

    _kind = FISHER

    def _fit(self, images: np.ndarray, labels: np.ndarray) -> Model:
        return train_fisher(images, labels, self._wanted)
