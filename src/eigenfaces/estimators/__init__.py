"""The methods as scikit-learn estimators."""

from eigenfaces.extras import require

require("sklearn", "eigenfaces.estimators")

from eigenfaces.estimators.classifiers import (  # noqa: E402
    EigenfaceClassifier,
    FisherfaceClassifier,
    SubspaceClassifier,
)
from eigenfaces.estimators.decomposition import Eigenfaces  # noqa: E402
from eigenfaces.estimators.features import LocalFeatures  # noqa: E402

__all__ = ["EigenfaceClassifier", "Eigenfaces", "FisherfaceClassifier", "LocalFeatures", "SubspaceClassifier"]
