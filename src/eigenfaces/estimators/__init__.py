"""The methods as scikit-learn estimators."""

from eigenfaces.extras import require

require("sklearn", "eigenfaces.estimators")

from eigenfaces.estimators.classifiers import EigenfaceClassifier, FisherfaceClassifier  # noqa: E402
from eigenfaces.estimators.decomposition import Eigenfaces  # noqa: E402
from eigenfaces.estimators.features import LocalFeatures  # noqa: E402
from eigenfaces.estimators.subspaces import SubspaceClassifier  # noqa: E402

__all__ = ["EigenfaceClassifier", "Eigenfaces", "FisherfaceClassifier", "LocalFeatures", "SubspaceClassifier"]
