"""Eigenfaces in scikit-learn: in place of PCA, in a grid search, and on local features.

python examples/sklearn_pipeline.py
"""

import numpy as np
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from eigenfaces.estimators import (
    EigenfaceClassifier,
    Eigenfaces,
    FisherfaceClassifier,
    LocalFeatures,
    SubspaceClassifier,
)
from eigenfaces.sources.att import att_faces

# Faces: AT&T Laboratories Cambridge.
people = {name: paths for name, paths in att_faces().items() if len(paths) >= 6}
X = np.array([np.asarray(Image.open(path)).ravel() for paths in people.values() for path in paths])
y = np.array([name for name, paths in people.items() for _ in paths])
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.5, stratify=y, random_state=0)


def show(title, model):
    print(f"{title:<36}{model.fit(X_train, y_train).score(X_test, y_test):.1%}")


print(f"{len(X_train)} pictures of {len(people)} people to learn from, {len(X_test)} to test on\n")
for reducer in (PCA, Eigenfaces):  # the one-line change
    step = reducer(n_components=30, whiten=True, svd_solver="full")
    show(f"{reducer.__name__} + SVC", make_pipeline(step, SVC(kernel="linear")))

search = GridSearchCV(EigenfaceClassifier(), {"n_components": [5, 15, 40]}, cv=3)
show("EigenfaceClassifier, k by search", search)
print(f"  chosen: {search.best_params_}")
show("SubspaceClassifier", SubspaceClassifier())
show("FisherfaceClassifier", FisherfaceClassifier())
show("LocalFeatures + Fisherfaces", make_pipeline(LocalFeatures((112, 92)), FisherfaceClassifier()))
