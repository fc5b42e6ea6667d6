import numpy as np
import pytest

from eigenfaces.errors import InputError
from eigenfaces.estimators import LocalFeatures
from eigenfaces.features.local import describe


def test_stacks_flat_rows_and_floats_give_the_default_methods_features(faces):
    images = faces[2]
    expected, rows = describe(images), images.reshape(len(images), -1)
    for shape, X in [(None, images), ((56, 46), rows), ((-1, 46), rows / 255), (None, images.astype(float))]:
        model = LocalFeatures(shape)
        np.testing.assert_allclose(model.fit_transform(X), expected, atol=1e-6)
        assert len(model.get_feature_names_out()) == expected.shape[1]


def test_a_shape_that_is_missing_or_wrong_is_refused(faces):
    images = faces[2]
    rows = images.reshape(len(images), -1)
    for shape, X, cause in [
        (None, rows, "give image_shape"),
        ((5, 5), rows, "2576"),
        ((46, 56), images, "56, 46"),
    ]:
        with pytest.raises(InputError, match=cause):
            LocalFeatures(shape).fit(X)
